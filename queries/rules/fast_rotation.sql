with openings as (
    from derived_landmarks where kind in ('event_log_header', 'log_opened')
),

lives as (
    select *, epoch(time - lag(time) over (partition by pool, schedd, origin order by time))
        as seconds
    from openings
    where time between $since and $until
)

select
    pool,
    concat_ws(
        ' of ', case origin when 'event_log' then 'EventLog' when 'match_log'
            then 'MatchLog' else 'NegotiatorLog' end, schedd
    ) as subject,
    origin,
    median(seconds) as lifetime,
    [max(line(lives, 'a new file begins'))] as evidence
from lives
group by pool, schedd, origin
having lifetime < 3600
order by lifetime, subject;

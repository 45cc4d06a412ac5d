with openings as (
    select pool, schedd, origin, time, source, source_offset
    from stored_jobs where kind = 'event_log_header' and origin = 'event_log'
    union all
    select pool, null, origin, time, source, source_offset
    from stored_negotiator where kind = 'log_opened'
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

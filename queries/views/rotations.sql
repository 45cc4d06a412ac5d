-- One row per rotated file of NegotiatorLog or MatchLog, at its first line.
create or replace macro rotations_between(since, until) as table
with lines as (
    from negotiator_copies_between(since, until)
    -- Unlike a list of log_saved and log_opened, this is tested as the table is read.
    where starts_with(kind, 'log_')
    qualify origin_rank(origin) = min(origin_rank(origin)) over (partition by id)
)

select
    pool, origin, time, place, source, kind,
    -- Whether the end of the file before it has been read.
    coalesce(
        lag(kind) over logged = 'log_saved' and epoch(time - lag(time) over logged) <= 5, false
    )
        as follows_on
from lines
window logged as (partition by pool, origin order by place)
qualify kind = 'log_opened';

-- One row per rotated file of NegotiatorLog or MatchLog, at its first line.
create or replace view rotations as
with lines as (
    from derived_landmarks
    where kind in ('log_saved', 'log_opened')
    qualify origin_rank(origin) = min(origin_rank(origin)) over (partition by id)
)

select
    pool, origin, time, place, source, kind, previous_line_at,
    -- Whether the end of the file before it has been read.
    coalesce(
        lag(kind) over logged = 'log_saved' and epoch(time) - epoch(lag(time) over logged) <= 5,
        false
    ) as follows_on
from lines
window logged as (partition by pool, origin order by place)
qualify kind = 'log_opened';

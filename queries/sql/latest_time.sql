-- The last time that has data. A date far ahead in a user's log does not count.
with times as (select time, origin from raw_jobs union all select time, origin from raw_negotiator
    union all select time, origin from raw_dagman union all select time, origin from raw_history)

select epoch(max(time)) as latest
from times
where time <= (
    select greatest(to_timestamp($now), max(time)) + interval 1 day
    from times where origin in ('event_log', 'negotiator_log', 'match_log', 'history')
);

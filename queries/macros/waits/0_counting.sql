-- The rows of a table of stretches, each with the time up to which it counts. A job that waits
-- writes no events, so the negotiator's log or the census shows how time passes.
create or replace macro with_counted_until(stretches) as table
select
    *,
    coalesce(ended_at, if(
        is_from_census, greatest(started_at, last_known_at),
        greatest(counts_until(started_at, last_known_at, horizon, last_sound_at), watched_until)
    )) as counted_until
from query_table(stretches)
left join horizons using (pool, schedd)
left join (
    select pool, max(last_at) filter (family = 'negotiator') as negotiated_until,
        max(last_at) as watched_until
    from derived_reaches where family in ('negotiator', 'census') group by pool
) using (pool);

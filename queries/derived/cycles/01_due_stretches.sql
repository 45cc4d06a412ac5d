-- One row per pool, with the seconds that are derived again. A changed line bears on the whole of
-- its cycle, so a stretch runs from the start of one cycle to the start of another.
-- Cycles are replaced from `since` to `last_changed`, and requests after `since` up to `until`.
create or replace temp table due_stretches as
with marked as (
    -- Whether a rotated file follows on depends on the five seconds before it.
    select pool, second_of(min(first_at)) as first_changed, second_of(max(last_at)) + 5
        as last_changed
    from due
    group by pool
),

starts as (
    select pool, second_of(time) as second, true as is_stored
    from derived_landmarks where kind = 'cycle_started'
    union all
    -- A cycle whose first line was taken out still has its other lines to give up.
    select pool, second_of(started_at), false from derived_cycles
)

select
    marked.pool,
    coalesce(max(second) filter (is_stored and second < first_changed), first_changed - 1) as since,
    last_changed,
    greatest(last_changed, least(
        min(second) filter (is_stored and second > last_changed),
        coalesce(max(second) filter (second <= last_changed) + longest_cycle_seconds(), 0)
    )) as until
from marked
left join starts
    on marked.pool = starts.pool
    and second between first_changed - longest_cycle_seconds()
        and last_changed + longest_cycle_seconds()
group by marked.pool, first_changed, last_changed;

set variable chunk = (
    select chunk_between(to_timestamp(min(since)), to_timestamp(max(until) + 1)) from due_stretches
);

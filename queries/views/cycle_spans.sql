-- One row per negotiation cycle, with the places of its first line and of whatever ends it.
create or replace macro cycle_spans_between(since, until) as table
with boundaries as (
    select pool, id, kind, time, place, source, source_offset
    from negotiator_copies_between(since, until)
    where kind in (
        'cycle_started', 'cycle_finished', 'cycle_aborted', 'negotiator_started',
        'negotiator_stopped'
    )
    union all by name
    -- A missing file must not join the start of one cycle to the end of another.
    select pool, kind, time, place
    from rotations_between(since, until)
    where origin = 'negotiator_log' and not follows_on
)

select
    pool,
    id as cycle_id,
    time as started_at,
    coalesce(lead(kind) over logged = 'cycle_finished', false) as complete,
    lead(time) over logged as closed_at,
    place as first_place,
    lead(place) over logged as last_place,
    lead(if(kind = 'cycle_started', place, null) ignore nulls) over logged as next_place,
    source,
    source_offset
from boundaries
window logged as (partition by pool order by place)
qualify kind = 'cycle_started';

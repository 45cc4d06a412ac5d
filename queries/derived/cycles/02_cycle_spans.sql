-- One row per negotiation cycle, with the places of its first line and of whatever ends it.
create or replace temp table cycle_spans as
with boundaries as (
    select pool, id, kind, time, place, source, source_offset
    from derived_landmarks
    where is_in_chunk(time) and kind not in ('log_saved', 'log_opened', 'event_log_header')
    union all by name
    -- A missing file must not join the start of one cycle to the end of another.
    select pool, kind, time, place
    from rotations
    where is_in_chunk(time) and origin = 'negotiator_log' and not follows_on
),

followed as (
    select
        *,
        if(
            lead(second_of(time)) over logged - second_of(time) <= longest_cycle_seconds(),
            lead({kind: kind, time: time, place: place}) over logged, null
        ) as closer,
        lead(if(kind = 'cycle_started', place, null) ignore nulls) over logged as next_place
    from boundaries
    window logged as (partition by pool order by place)
)

select
    pool,
    id as cycle_id,
    time as started_at,
    coalesce(closer.kind = 'cycle_finished', false) as complete,
    closer.time as closed_at,
    place as first_place,
    closer.place as last_place,
    least(next_place, place_of(seconds_after(time, longest_cycle_seconds() + 1))) as next_place,
    second_of(time) <= last_changed as is_due,
    source,
    source_offset
from followed
join due_stretches using (pool)
where kind = 'cycle_started' and second_of(time) between since and until;

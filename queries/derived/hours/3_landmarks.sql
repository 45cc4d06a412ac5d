delete from derived_landmarks
where is_in_chunk(time) and (pool, hour_of(time)) in (select (pool, hour) from due_hours);

insert into derived_landmarks by name
select pool, schedd, origin, kind, time, sequence, id, file_id, source, source_offset
from chunk_of('jobs')
where code = ulog_generic() and kind = 'event_log_header' and origin = 'event_log'
    and (pool, hour_of(time)) in (select (pool, hour) from due_hours);

select 1 from chunk_of('negotiator') limit 1;

insert into derived_landmarks by name
with of_negotiators as materialized (
    select pool, origin, kind, time, place_of_line(e) as place, id, file_id, source, source_offset
    from chunk_of('negotiator') as e
    anti join retracted using (id)
    where kind in (
        'cycle_started', 'cycle_finished', 'cycle_aborted', 'negotiator_started',
        'negotiator_stopped', 'log_saved', 'log_opened'
    )
),

-- If the end of a rotated file is missing, the gap begins here. Only the same hour is searched.
previous_lines as (
    select opened.id, origin, max(earlier.time) as previous_line_at
    from (from of_negotiators where kind = 'log_opened') as opened
    join chunk_of('negotiator') as earlier using (pool, origin)
    where hour_of(earlier.time) = hour_of(opened.time) and earlier.time < opened.time
    group by all
)

from of_negotiators left join previous_lines using (id, origin)
where (pool, hour_of(time)) in (select (pool, hour) from due_hours)
order by time;

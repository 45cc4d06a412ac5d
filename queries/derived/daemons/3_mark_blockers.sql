insert into derived_marks by name
with changed_lines as materialized (
    select pool, time, kind, cluster_id
    from (from former_lines union all from derived_daemon_lines where is_in_chunk(time))
    group by pool, time, kind, cluster_id, id
    having count(*) = 1
),

changed as (select first_at as time from due),

-- A slot keeps its size until it is made again.
resized as (
    select pool, unnest([time, the_end()]) as time from changed_lines where kind = 'slot_made'
),

claimed as (from changed_lines where kind = 'claim_failed')

from marks_of_blockers('changed')
union all by name from marks_of_loads('resized')
union all by name from marks_of_hindsight('claimed');

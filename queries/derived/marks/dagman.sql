insert into derived_marks by name
with of_scripts as (
    from (from changed_events union all by name (from raw_dagman limit 0))
    where kind in ('script_ended', 'node_retried')
)

from marks_of_hours('changed_events')
union all by name from marks_of_dags('changed_events')
union all by name from marks_of_scripts('of_scripts');

insert into derived_marks by name
with of_jobs as (from changed_events where cluster_id > 0),

of_scripts as (
    select pool, schedd, time, dag_node as node
    from (from changed_events union all by name select null::varchar as dag_node where false)
    where code = ulog_post_script_terminated()
)

from marks_of_hours('changed_events')
union all by name from marks_of_jobs('of_jobs')
union all by name from marks_of_scripts('of_scripts');

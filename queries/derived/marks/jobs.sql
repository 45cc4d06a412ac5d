insert into derived_marks by name
with changed as not materialized (from changed_events union all by name (from raw_jobs limit 0)),

of_jobs as (from changed where cluster_id > 0),

of_scripts as (select *, dag_node as node from changed where code = ulog_post_script_terminated())

from marks_of_hours('changed')
union all by name from marks_of_jobs('of_jobs')
union all by name from marks_of_scripts('of_scripts');

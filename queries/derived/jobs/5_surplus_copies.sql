select 1 from folded_surplus union all select 1 from derived_surplus_copies limit 1;

create or replace temp table surplus_copies as
select surplus.* exclude (id_number), pool, schedd, cluster_id, proc_id
from folded_surplus as surplus join due_jobs using (id_number);

-- The end of a POST script is a job event, so script runs depend on which of its copies count.
insert into derived_marks by name
with of_scripts as (
    select *, dag_node as node
    from (
        from surplus_copies
        union all by name
        from derived_surplus_copies semi join due_jobs using (pool, schedd, cluster_id, proc_id)
    )
    where code = ulog_post_script_terminated()
)

from marks_of_scripts('of_scripts');

delete from derived_surplus_copies as old using due_jobs as due where is_same_job_id(old, due);
insert into derived_surplus_copies by name from surplus_copies;

-- One row per job id that is derived again, with the times of all its events. `job_key` stands for
-- the id in the steps that follow.
create or replace temp table due_jobs as
-- A factory's own events have the proc -1. They bear on all its jobs, so each brings the other.
with spans as (
    select pool, schedd, cluster_id, proc_id, first_at, last_at from due
    union all
    select pool, schedd, cluster_id, proc_id, first_at, last_at
    from derived_job_spans
    semi join due using (pool, schedd, cluster_id)
    where proc_id = -1
        or (pool, schedd, cluster_id, proc_id)
            in (select (pool, schedd, cluster_id, proc_id) from due)
        or (pool, schedd, cluster_id)
            in (select (pool, schedd, cluster_id) from due where proc_id = -1)
)

select *, row_number() over () as job_key, null::boolean as by_admin_logs
from (
    select pool, schedd, cluster_id, proc_id, min(first_at) as first_at, max(last_at) as last_at
    from spans group by all
);

set variable chunk = (select chunk_between(min(first_at), max(last_at)) from due_jobs);

create or replace temp table former_slots as
select distinct slot
from derived_runs semi join due_jobs using (pool, schedd, cluster_id, proc_id)
where is_in_chunk(last_known_at);

delete from derived_job_spans as old using due_jobs as due
where is_in_chunk(old.last_at) and is_same_job_id(old, due);
delete from derived_jobs as old using due_jobs as due
where is_in_chunk(old.last_known_at) and is_same_job_id(old, due);
delete from derived_job_steps as old using due_jobs as due
where is_in_chunk(old.time) and is_same_job_id(old, due);
delete from derived_runs as old using due_jobs as due
where is_in_chunk(old.last_known_at) and is_same_job_id(old, due);
delete from derived_waits as old using due_jobs as due
where is_in_chunk(old.last_known_at) and is_same_job_id(old, due);
delete from derived_disbelieved as old using due_jobs as due
where is_in_chunk(old.time) and is_same_job_id(old, due);

-- One row per job id that is derived again, with the times of all its events. `job_key` stands for
-- the id in the steps that follow.
create or replace temp table due_jobs as
with spans as (
    select pool, schedd, cluster_id, proc_id, first_at, last_at from due
    union all
    from derived_job_spans semi join due using (pool, schedd, cluster_id, proc_id)
)

select *, row_number() over () as job_key, null::boolean as by_admin_logs
from (
    select pool, schedd, cluster_id, proc_id, min(first_at) as first_at, max(last_at) as last_at
    from spans group by all
);

set variable chunk = (select chunk_between(min(first_at), max(last_at)) from due_jobs);

delete from derived_job_spans as old using due_jobs as due
where is_in_chunk(old.last_at) and is_same_job_id(old, due);
delete from derived_jobs as old using due_jobs as due
where is_in_chunk(old.last_known_at) and is_same_job_id(old, due);
delete from derived_job_steps as old using due_jobs as due
where is_in_chunk(old.time) and is_same_job_id(old, due);
delete from derived_runs as old using due_jobs as due
where is_in_chunk(old.last_known_at) and is_same_job_id(old, due);

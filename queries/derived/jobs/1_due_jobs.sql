-- One row per job id that is derived again, with the times of all its events. `id_number` stands
-- for the id in the steps that follow.
create or replace temp table due_jobs as
-- A factory's own events have the proc -1. They bear on all its jobs, so each brings the other.
with spans as (
    select pool, schedd, cluster_id, proc_id, first_at, last_at from due
    union all
    select pool, schedd, cluster_id, proc_id, first_at, last_at
    from derived_job_spans
    semi join due using (pool, schedd, cluster_id)
    where cluster_id in (select cluster_id from due) and (
        proc_id = -1
        or (pool, schedd, cluster_id, proc_id)
            in (select (pool, schedd, cluster_id, proc_id) from due)
        or (pool, schedd, cluster_id)
            in (select (pool, schedd, cluster_id) from due where proc_id = -1)
    )
)

select *, row_number() over (order by pool, schedd, cluster_id, proc_id) as id_number
from (
    select pool, schedd, cluster_id, proc_id, min(first_at) as first_at, max(last_at) as last_at
    from spans group by all
);

set variable chunk = (select chunk_between(min(first_at), max(last_at)) from due_jobs);

-- A job that has run for a week makes the chunk a week long. DuckDB skips the rows that a join will
-- drop only if the join has one key, so each large table is also narrowed to these clusters.
create or replace temp table due_clusters as select distinct cluster_id from due_jobs;

create or replace temp macro is_due(at_time, pool, schedd, cluster, proc) as
    is_in_chunk(at_time) and cluster in (from due_clusters)
    -- With `is true` this is no join of its own, which DuckDB might do first.
    and (
        (pool, schedd, cluster, proc)
            in (select (job.pool, job.schedd, job.cluster_id, job.proc_id) from due_jobs as job)
    ) is true;

create or replace temp table former_runs as
from derived_runs where is_due(last_known_at, pool, schedd, cluster_id, proc_id);

create or replace temp table former_waits as
from derived_waits where is_due(last_known_at, pool, schedd, cluster_id, proc_id);

delete from derived_job_spans where is_due(last_at, pool, schedd, cluster_id, proc_id);
delete from derived_jobs where is_due(last_known_at, pool, schedd, cluster_id, proc_id);
delete from derived_job_steps where is_due(time, pool, schedd, cluster_id, proc_id);
delete from derived_runs where is_due(last_known_at, pool, schedd, cluster_id, proc_id);
delete from derived_waits where is_due(last_known_at, pool, schedd, cluster_id, proc_id);
delete from derived_disbelieved where is_due(time, pool, schedd, cluster_id, proc_id);

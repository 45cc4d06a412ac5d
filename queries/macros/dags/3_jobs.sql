-- One row per node whose jobs are in the job logs: their state, and where their time went.
create or replace macro node_jobs_in(lines) as table
with submitted as materialized (
    select pool, schedd, cluster_id, dag_run_id, node, min(time) as time,
        user_or_null(min(file_owner)) as writer
    from query_table(lines)
    where kind = 'node_submitted' and cluster_id > 0
    group by all
),

-- Job ids get used again, so only the first job with an id after the submission counts.
procs as materialized (
    select dag_run_id, node, cluster_id, job_id, began_at, started_at, finished_at, status, universe
    from submitted
    join derived_jobs using (pool, schedd, cluster_id)
    where is_believed(by_admin_logs) and epoch(began_at) - epoch(time) between -600 and 30 * 86400
        -- A user can write anyone's job id into their own dagman.out.
        and (dag_node = node or (owner != writer) is not true)
    qualify row_number() over (partition by dag_run_id, cluster_id, proc_id order by began_at) = 1
),

spans as (
    select dag_run_id, cluster_id, run.started_at as since, ended_at as until
    from procs
    join derived_runs as run using (job_id, cluster_id)
    where is_believed(by_admin_logs) and run.started_at is not null and ended_at is not null
    union all
    -- A sub-DAG runs on no slot, and so has no runs.
    select dag_run_id, cluster_id, started_at, finished_at
    from procs where not uses_slot(universe) and finished_at is not null
),

-- The procs of a cluster run side by side, so each span adds only what no earlier one covers.
busy as (
    select dag_run_id, cluster_id, sum(overlap(since, until, covered_until, until)) as seconds
    from (
        select *, max(until) over (
            partition by dag_run_id, cluster_id order by since, until
            rows between unbounded preceding and 1 preceding
        ) as covered_until
        from spans
    )
    group by all
),

clusters as (
    select
        dag_run_id, node, cluster_id,
        bool_or(status = 'running') as is_running,
        bool_or(finished_at is null) as is_queued,
        if(is_queued, null, epoch(max(finished_at)) - epoch(min(began_at))) as queued_seconds
    from procs
    group by dag_run_id, node, cluster_id
)

select
    dag_run_id, node,
    arg_max(is_running, cluster_id) as is_running,
    arg_max(is_queued, cluster_id) as is_queued,
    sum(coalesce(seconds, 0)) filter (not is_queued) as running_seconds,
    sum(queued_seconds) - running_seconds as waiting_seconds
from clusters
left join busy using (dag_run_id, cluster_id)
group by dag_run_id, node;

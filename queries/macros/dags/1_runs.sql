-- One row per run of a DAG, with lines between the two times, as it stood at the second.
create or replace macro dag_runs_between(since, until, wanted) as table
with logged as materialized (
    select * replace (if(ending.time <= until, ending, null) as ending)
    from derived_dag_runs
    where last_line_at >= since and first_line_at <= until and (wanted is null or dag = wanted)
),

-- A DAGMan that is killed, or removed while it is held, writes no last line.
managers as (
    select
        dag_run_id,
        arg_min(
            {owner: owner, status: status, finished_at: finished_at, exit_code: exit_code},
            last_known_at
        ) as job
    from logged
    join (from derived_jobs where last_known_at >= since and is_believed(by_admin_logs)) as job
        on logged.pool = job.pool and logged.schedd = job.schedd and cluster_id = dagman_id
        and began_at <= last_line_at and (finished_at < logged.started_at) is not true
    group by dag_run_id
)

select
    pool, schedd, dag,
    coalesce(job.owner, user_or_null(file_owner)) as owner,
    started_at,
    coalesce(ending.time, if(job.finished_at <= until, job.finished_at, null)) as ended_at,
    if(ended_at is null, null, coalesce(ending.code, job.exit_code)) as exit_code,
    coalesce(next_started_at > until, true) as is_latest,
    case
        when ended_at is null then if(is_latest, 'running', null)
        when was_removed or (ending is null and job.status = 'removed') then 'removed'
        -- Release 0.1 kept neither counts nor the removal, of which this status is the usual sign.
        when exit_code = 2 and nodes is null and listed_failed is null then 'removed'
        when exit_code = 0 then 'succeeded'
        else 'failed'
    end as status,
    nodes, done,
    coalesce(counted_failed, listed_failed::bigint) as failed,
    throttles, error, futile, is_rescue, rescue_file, is_unparsable, dagman_id, dag_run_id,
    first_place, next_place, line(ending, 'DAGMan exited with status ' || ending.code) as last_line,
    source, source_offset
from logged
left join managers using (dag_run_id);

insert into derived_runs by name
with sized as (
    select
        pool, schedd, cluster_id, proc_id, by_admin_logs, job_id, owner, acct_group, began_at,
        last_known_at,
        run.* replace (
            coalesce(outcome, if(ended_at is null, 'running', 'unknown')) as outcome,
            coalesce(run.gpus, history.gpus, if(run.cores is null, request_gpus, null), 0) as gpus,
            coalesce(run.memory_mb, history.memory_mb) as memory_mb,
            coalesce(run.request_memory_mb, job.request_memory_mb) as request_memory_mb,
            coalesce(run.source, job.source) as source,
            coalesce(run.source_offset, job.source_offset) as source_offset
        ),
        coalesce(run.cores, history.cores) as allocated_cores,
        coalesce(run.request_cores, job.request_cores) as asked_cores
    from (from mended_runs union all by name from history_runs) as run
    join due_job_rows as job using (job)
    where uses_slot(universe)
)

select
    pool, schedd, cluster_id, proc_id, by_admin_logs, job_id, node, owner, acct_group, began_at,
    last_known_at, machine, slot, gpus, memory_mb, request_memory_mb, used_memory_mb, started_at,
    ended_at, outcome, exit_code, signal, cpu_seconds, suspended_seconds, suspended_since, source,
    source_offset,
    coalesce(allocated_cores, asked_cores, 1) as cores,
    case
        when outcome = 'completed' then if(exit_code != 0 or signal is not null, 'failed', null)
        when outcome not in ('running', 'unknown') and checkpointed is not true then outcome
    end as wasted_on,
    coalesce(
        estimate,
        case when allocated_cores is null
            then if(asked_cores is null, 'cores_assumed', 'cores_requested')
        end
    ) as estimated_because,
    coalesce(end_source, source) as end_source,
    coalesce(end_source_offset, source_offset) as end_source_offset
from sized
order by last_known_at;

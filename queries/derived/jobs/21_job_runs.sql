-- One row per run, with its size and its waste.
create or replace temp table job_runs as
with sized as (
    select
        pool, schedd, cluster_id, proc_id, by_admin_logs, job_id, owner, acct_group, began_at,
        last_known_at,
        runs.* replace (
            coalesce(outcome, if(ended_at is null, 'running', 'unknown')) as outcome,
            if(ended_at is null, null, coalesce(stopped_by, 'unknown')) as stopped_by,
            coalesce(
                runs.gpus, history.gpus, other_gpus, if(runs.cores is null, request_gpus, null), 0
            ) as gpus,
            coalesce(runs.memory_mb, history.memory_mb) as memory_mb,
            coalesce(runs.request_memory_mb, job.request_memory_mb) as request_memory_mb,
            case
                when runs.remote_pool is not null then runs.remote_pool
                when runs.machine = machine_of(history.slot) then coalesce(history.remote_pool, '')
                else flocked.remote_pool
            end as remote_pool,
            coalesce(runs.source, job.source) as source,
            coalesce(runs.source_offset, job.source_offset) as source_offset
        ),
        -- Another run's allocation says nothing if the request has changed.
        coalesce(
            if(is_from_users_logs and is_last and has_left and node is null, history.cores, null),
            runs.cores, if(was_resized and is_last is not true, null, history.cores)
        ) as allocated_cores,
        if(was_resized, null, other_cores) as likely_cores,
        coalesce(runs.request_cores, nearest_request, job.request_cores) as asked_cores
    from all_runs as runs
    join job_rows as job using (job)
    left join (
        select job_key, time, max(remote_pool) as remote_pool
        from job_copies where remote_pool is not null group by all
    ) as flocked on flocked.job_key = job.job_key and flocked.time = runs.started_at
    where uses_slot
),

judged as (
    select
        *,
        case
            when outcome = 'completed' then if(exit_code != 0 or signal is not null, 'failed', null)
            when outcome not in ('running', 'unknown') then outcome
        end as loss,
        case
            when loss is not null then greatest(
                0, epoch(ended_at) - epoch(greatest(started_at, checkpoint_at))
            ) * if(started_at is null, null, 1)
            when outcome = 'completed' then 0
            else uncommitted_seconds
        end as wasted_seconds
    from sized
)

select
    * replace (
        coalesce(allocated_cores, likely_cores, asked_cores, 1) as cores,
        possible_cpu_seconds(
            cpu_seconds, epoch(ended_at) - epoch(started_at),
            coalesce(allocated_cores, likely_cores, asked_cores)
        ) as cpu_seconds
    ),
    case
        when uncommitted_seconds > 0 then 'unknown'
        when (checkpoint_at >= ended_at) is not true then loss
    end as wasted_on,
    coalesce(estimate, case
        when allocated_cores is not null then null
        when likely_cores is not null then 'cores_of_another_run'
        when asked_cores is not null then 'cores_requested'
        else 'cores_assumed'
    end) as estimated_because,
    coalesce(allocated_cores, likely_cores, asked_cores) is not null as has_size
from judged;

-- One row per run that a job's events show. A parallel job has one for each node.
create or replace view logged_runs as
with steps as materialized (
    select
        job_id, step, time, code, subproc_id, slot, execute_host, cores, gpus, memory_mb,
        request_cores, request_memory_mb, used_memory_mb, execute_seconds, requeued, checkpointed,
        exit_code, signal, reason, transfer_type, source, source_offset, file_id,
        run_user_seconds + run_system_seconds as cpu_seconds,
        code in (1, 14) as opens,
        code in (4, 5, 7, 9, 12, 15, 24) as closes
    from job_steps
),

nodes as (
    select *, count(*) over (partition by job_id) as node_count
    from (select distinct job_id, subproc_id as node from steps where code = 14)
),

-- Each node sees its own 014 and 015, and what befalls the whole job.
lanes as (
    select *, null::bigint as node from steps anti join nodes using (job_id) where code != 15
    union all
    select steps.* replace (if(code = 15, cpu_seconds, cpu_seconds / node_count) as cpu_seconds),
        node
    from steps
    join nodes using (job_id)
    where code != 1 and (code not in (14, 15) or subproc_id = node)
),

numbered as (
    select
        *,
        count(*) filter (opens) over (lane rows unbounded preceding) as run,
        count(*) filter (opens) over (partition by job_id, node) as runs,
        lead(if(code = 11 or opens or closes, time, null) ignore nulls) over lane as resumed_at
    from lanes
    window lane as (partition by job_id, node order by step)
),

gathered as (
    select
        job_id, node, run,
        run = any_value(runs) as is_last,
        bool_or(code = 0) as has_submission,
        arg_min(numbered, step) filter (opens) as opening,
        arg_min(numbered, step) filter (closes) as closer,
        arg_min(numbered, step) filter (code in (4, 5, 15)) as first_usage,
        -- Not every node gets a 015, so the nodes share the whole job's CPU time evenly.
        arg_min(cpu_seconds, step) filter (code in (4, 5) and node is not null) as share_of_cpu,
        min(time) filter (code = 12) as held_at,
        arg_min({time: time, reason: reason}, step) filter (code = 9) as removal,
        min(time) filter (code = 6) as first_sign_at,
        -- A release, or a transfer of input, leads to the next run and is no sign of this one.
        max(time) filter (code != 13 and (transfer_type is null or transfer_type > 3))
            as last_sign_at,
        arg_max(file_id, step) as last_file_id,
        max(used_memory_mb) as used_memory_mb,
        sum(epoch(resumed_at) - epoch(time)) filter (code = 10) as suspended_seconds,
        min(time) filter (code = 10 and resumed_at is null) as suspended_since
    from numbered
    group by job_id, node, run
),

-- condor_hold, condor_rm and a lost machine each write two closers, a moment apart.
judged as (
    select
        *,
        if(first_usage.time <= closer.time + interval 5 seconds, first_usage, null) as usage,
        held_at <= closer.time + interval 5 seconds as then_held,
        removal.time <= closer.time + interval 5 seconds
            and (held_at <= removal.time) is not true as then_removed
    from gathered
)

select
    job_id,
    node,
    is_last,
    opening is not null as has_start,
    coalesce(opening.time, closer.time - to_seconds(usage.execute_seconds)) as started_at,
    first_sign_at,
    closer.time as ended_at,
    last_sign_at,
    last_file_id,
    case
        when closer.code in (5, 15) then 'completed'
        when closer.code = 24 then 'lost'
        when then_removed then
            if(is_by_policy(removal.reason), 'removed_by_policy', 'removed')
        when then_held then 'held'
        when closer.requeued then 'retried'
        when closer.code = 4 then 'evicted'
        when closer.code = 7 then 'shadow_exception'
    end as outcome,
    usage.exit_code,
    usage.signal,
    usage.checkpointed,
    opening.slot,
    coalesce(
        machine_of(opening.slot), alias_of(opening.execute_host), host_of(opening.execute_host)
    ) as machine,
    coalesce(opening.cores, usage.cores) as cores,
    coalesce(opening.gpus, usage.gpus) as gpus,
    coalesce(opening.memory_mb, usage.memory_mb) as memory_mb,
    usage.request_cores,
    usage.request_memory_mb,
    used_memory_mb,
    coalesce(share_of_cpu, usage.cpu_seconds) as cpu_seconds,
    coalesce(suspended_seconds, 0) as suspended_seconds,
    suspended_since,
    closer.source as end_source,
    closer.source_offset as end_source_offset,
    coalesce(opening.source, closer.source) as source,
    coalesce(opening.source_offset, closer.source_offset) as source_offset
from judged
-- Without a 001 it takes a sign of execution: a failed transfer and a no-op job close no run.
where opening is not null
    or usage.execute_seconds is not null and (usage.execute_seconds > 0 or closer.code = 5)
    or usage.cpu_seconds > 0
    or not has_submission and (first_sign_at is not null or closer.code = 5);

-- One row per run that a job's events show. A parallel job has one for each node.
create or replace view logged_runs as
with steps as materialized (from job_steps),

marks as not materialized (
    select
        job_id, step, time, code, subproc_id, cpu_seconds, used_memory_mb, transfer_type,
        code in (1, 14) as opens,
        code in (4, 5, 7, 9, 12, 15, 24) as closes
    from steps
),

nodes as materialized (
    select *, count(*) over (partition by job_id) as node_count
    from (select distinct job_id, subproc_id as node from marks where code = 14)
),

-- Each node sees its own 014 and 015, and what befalls the whole job.
lanes as (
    select *, null::bigint as node, null::double as share_of_cpu
    from marks anti join nodes using (job_id) where code != 15
    union all
    -- Not every node gets a 015, so the nodes share the whole job's CPU time evenly.
    select marks.*, node, if(code in (4, 5), cpu_seconds / node_count, null)
    from marks
    join nodes using (job_id)
    where code != 1 and (code not in (14, 15) or subproc_id = node)
),

numbered as (
    select
        *,
        last_value(if(opens, step, null) ignore nulls) over (lane rows unbounded preceding)
            as opening_step,
        lead(if(opens, step, null) ignore nulls) over lane is null as is_last,
        lead(if(code = 11 or opens or closes, time, null) ignore nulls) over lane as resumed_at
    from lanes
    window lane as (partition by job_id, node order by step)
),

gathered as (
    select
        job_id, node, opening_step, is_last,
        bool_or(code = 0) as has_submission,
        min(step) filter (closes) as closing_step,
        min(step) filter (code in (4, 5, 15)) as usage_step,
        min(time) filter (code in (4, 5, 15)) as usage_at,
        min(step) filter (code = 9) as removal_step,
        if(closing_step is null, max(step), null) as last_step,
        arg_min(share_of_cpu, step) as share_of_cpu,
        -- condor_hold, condor_rm and a lost machine each write two closers, a moment apart.
        epoch(min(time) filter (closes)) + 5 as settled_at,
        min(time) filter (code = 12) as held_at,
        min(time) filter (code = 6) as first_sign_at,
        -- A release, or a transfer of input, leads to the next run and is no sign of this one.
        max(time) filter (code != 13 and (transfer_type is null or transfer_type > 3))
            as last_sign_at,
        max(used_memory_mb) as used_memory_mb,
        sum(epoch(resumed_at) - epoch(time)) filter (code = 10) as suspended_seconds,
        min(time) filter (code = 10 and resumed_at is null) as suspended_since
    from numbered
    group by job_id, node, opening_step, is_last
    having opening_step is not null or closing_step is not null or first_sign_at is not null
)

select
    run.job_id,
    node,
    is_last,
    opening_step is not null as has_start,
    coalesce(opening.time, closer.time - to_seconds(usage.execute_seconds)) as started_at,
    first_sign_at,
    closer.time as ended_at,
    last_sign_at,
    last_event.file_id as last_file_id,
    case
        when closer.code in (5, 15) then 'completed'
        when closer.code = 24 then 'lost'
        when epoch(removal.time) <= settled_at and (held_at <= removal.time) is not true
            then if(is_by_policy(removal.reason), 'removed_by_policy', 'removed')
        when epoch(held_at) <= settled_at then 'held'
        when closer.requeued then 'retried'
        when closer.code = 4 then 'evicted'
        when closer.code = 7 then 'shadow_exception'
    end as outcome,
    usage.exit_code,
    usage.signal,
    usage.checkpointed,
    opening.slot,
    machine_at(opening.slot, opening.execute_host) as machine,
    coalesce(opening.cores, usage.cores) as cores,
    coalesce(opening.gpus, usage.gpus) as gpus,
    coalesce(opening.memory_mb, usage.memory_mb) as memory_mb,
    usage.request_cores,
    usage.request_memory_mb,
    run.used_memory_mb,
    coalesce(share_of_cpu, usage.cpu_seconds) as cpu_seconds,
    coalesce(suspended_seconds, 0) as suspended_seconds,
    suspended_since,
    closer.source as end_source,
    closer.source_offset as end_source_offset,
    coalesce(opening.source, closer.source) as source,
    coalesce(opening.source_offset, closer.source_offset) as source_offset
from gathered as run
left join (from steps where code in (1, 14)) as opening
    on opening.job_id = run.job_id and opening.step = opening_step
left join (from steps where code in (4, 5, 7, 9, 12, 15, 24)) as closer
    on closer.job_id = run.job_id and closer.step = closing_step
left join (from steps where code in (4, 5, 15)) as usage
    on usage.job_id = run.job_id
        and usage.step = if(epoch(usage_at) <= settled_at, usage_step, null)
left join (from steps where code = 9) as removal
    on removal.job_id = run.job_id and removal.step = removal_step
left join steps as last_event on last_event.job_id = run.job_id and last_event.step = last_step
-- Without a 001 it takes a sign of execution: a failed transfer and a no-op job close no run.
where has_start
    or usage.execute_seconds is not null and (usage.execute_seconds > 0 or closer.code = 5)
    or usage.cpu_seconds > 0
    or not has_submission and (first_sign_at is not null or closer.code = 5);

-- One row per stretch of a job's steps from one start to the next. A parallel job has one for each
-- node.
create or replace temp table run_steps as
with marks as not materialized (
    select
        job, step, time, code, subproc_id, cpu_seconds, used_memory_mb, transfer_type,
        opens_run(code) as opens, closes_run(code) as closes
    from steps
),

nodes as materialized (
    select *, count(*) over (partition by job) as node_count
    from (select distinct job, subproc_id as node from marks where code = ulog_node_execute())
),

-- Each node sees its own start and end, and what befalls the whole job.
lanes as (
    select *, null::bigint as node, null::double as share_of_cpu
    from marks anti join nodes using (job) where code != ulog_node_terminated()
    union all
    -- Not every node's end is logged, so the nodes share the whole job's CPU time evenly.
    select
        marks.*, node,
        if(code in (ulog_evicted(), ulog_terminated()), cpu_seconds / node_count, null)
    from marks
    join nodes using (job)
    where code != ulog_execute()
        and (code not in (ulog_node_execute(), ulog_node_terminated()) or subproc_id = node)
),

numbered as (
    select
        *,
        last_value(if(opens, step, null) ignore nulls) over (lane rows unbounded preceding)
            as opening_step,
        lead(if(opens, step, null) ignore nulls) over lane is null as is_last,
        lead(if(code = ulog_unsuspended() or opens or closes, time, null) ignore nulls) over lane
            as resumed_at
    from lanes
    window lane as (partition by job, node order by step)
)

select
    job, node, opening_step, is_last,
    bool_or(code = ulog_submit()) as has_submission,
    min(step) filter (closes) as closing_step,
    min(step) filter (reports_usage(code)) as usage_step,
    min(time) filter (reports_usage(code)) as usage_at,
    min(step) filter (code = ulog_aborted()) as removal_step,
    if(closing_step is null, max(step), null) as last_step,
    arg_min(share_of_cpu, step) as share_of_cpu,
    -- condor_hold, condor_rm and a lost machine each write two closers, a moment apart.
    epoch(min(time) filter (closes)) + 5 as settled_at,
    min(time) filter (code = ulog_held()) as held_at,
    min(time) filter (code = ulog_image_size()) as first_sign_at,
    -- A release, or a transfer of input, leads to the next run and is no sign of this one.
    max(time) filter (code != ulog_released() and (transfer_type is null or transfer_type > 3))
        as last_sign_at,
    max(used_memory_mb) as used_memory_mb,
    sum(epoch(resumed_at) - epoch(time)) filter (code = ulog_suspended()) as suspended_seconds,
    min(time) filter (code = ulog_suspended() and resumed_at is null) as suspended_since
from numbered
group by job, node, opening_step, is_last
having opening_step is not null or closing_step is not null or first_sign_at is not null;

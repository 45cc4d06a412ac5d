-- One row per stretch of a job's steps from one start to the next. A parallel job has one for each
-- node.
create or replace temp table run_steps as
with marks as not materialized (
    select
        job, step, time, code, subproc_id, cpu_seconds, used_memory_mb, transfer_type, reason,
        reason_code, file_id, origin,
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
    where code not in (ulog_execute(), ulog_node_execute(), ulog_node_terminated())
        -- Each update of size for each of thousands of nodes would be too many rows.
        and (code != ulog_image_size() or node < 100)
    union all
    select marks.*, subproc_id, null
    from marks
    semi join nodes on marks.job = nodes.job and subproc_id = node
    where code in (ulog_node_execute(), ulog_node_terminated())
),

numbered as (
    select
        *,
        last_value(if(opens, step, null) ignore nulls) over (lane rows unbounded preceding)
            as opening_step,
        lead(if(opens, step, null) ignore nulls) over lane is null as is_last,
        lead(if(code = ulog_unsuspended() or opens or closes, time, null) ignore nulls) over lane
            as resumed_at,
        -- Whether the next news comes from the job's machine.
        lead(case
            when code = ulog_disconnected() or code = ulog_released() then null
            else code = ulog_terminated() or not (opens or closes)
        end ignore nulls) over lane is true as is_answered,
        lag(if(transfer_type = output_started(), time, null) ignore nulls) over lane
            as sending_since
    from lanes
    window lane as (partition by job, node order by step)
)

select
    job, node, opening_step, is_last,
    bool_or(code = ulog_submit()) as has_submission,
    min(step) filter (closes) as closing_step,
    min(step) filter (reports_usage(code)) as usage_step,
    min(time) filter (reports_usage(code)) as usage_at,
    arg_max(file_id, step) as last_file_id,
    bool_and(origin != 'event_log') as is_by_users_word,
    arg_min(share_of_cpu, step) as share_of_cpu,
    -- condor_hold, condor_rm and a lost machine each write two closers, a moment apart.
    epoch(min(time) filter (closes)) + 5 as settled_at,
    arg_min({time: time, is_hold: true, reason: reason, code: reason_code}, step)
        filter (code = ulog_held()) as hold,
    arg_min({time: time, is_hold: false, reason: reason, code: reason_code}, step)
        filter (code = ulog_aborted()) as removal,
    min(time) filter (code = ulog_submit() or is_input_transfer(transfer_type)) as ready_at,
    min(time) filter (code = ulog_disconnected() and not is_answered) as disconnected_at,
    arg_min(reason, step) filter (code = ulog_disconnected() and not is_answered) as disconnection,
    -- A job saves a checkpoint by transferring output in mid-run.
    max(if(code = ulog_checkpointed(), time, coalesce(sending_since, time)), 2)
        filter (code = ulog_checkpointed() or transfer_type = output_finished()) as saves_began_at,
    max(time) filter (transfer_type = output_finished()) as last_saved_at,
    min(time) filter (code = ulog_image_size()) as first_sign_at,
    -- A release, or a transfer of input, leads to the next run and is no sign of this one.
    max(time) filter (code != ulog_released() and not is_input_transfer(transfer_type))
        as last_sign_at,
    max(used_memory_mb) as used_memory_mb,
    sum(epoch(resumed_at) - epoch(time)) filter (code = ulog_suspended()) as suspended_seconds,
    min(time) filter (code = ulog_suspended() and resumed_at is null) as suspended_since
from numbered
group by job, node, opening_step, is_last
having opening_step is not null or closing_step is not null or first_sign_at is not null;

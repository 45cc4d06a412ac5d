-- One row per run that a job's events show.
create or replace temp table logged_runs as
select
    run.job,
    node,
    is_last,
    opening_step is not null as has_start,
    coalesce(opening.time, seconds_after(closer.time, -usage.execute_seconds)) as started_at,
    first_sign_at,
    closer.time as ended_at,
    last_sign_at,
    last_event.file_id as last_file_id,
    case
        when closer.code in (ulog_terminated(), ulog_node_terminated()) then 'completed'
        when closer.code = ulog_reconnect_failed() then 'lost'
        when epoch(removal.time) <= settled_at and (held_at <= removal.time) is not true
            then if(is_by_policy(removal.reason), 'removed_by_policy', 'removed')
        when epoch(held_at) <= settled_at then 'held'
        when closer.requeued then 'retried'
        when closer.code = ulog_evicted() then 'evicted'
        when closer.code = ulog_shadow_exception() then 'shadow_exception'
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
from run_steps as run
left join (from steps where opens_run(code)) as opening
    on opening.job = run.job and opening.step = opening_step
left join (from steps where closes_run(code)) as closer
    on closer.job = run.job and closer.step = closing_step
left join (from steps where reports_usage(code)) as usage
    on usage.job = run.job
        and usage.step = if(epoch(usage_at) <= settled_at, usage_step, null)
left join (from steps where code = ulog_aborted()) as removal
    on removal.job = run.job and removal.step = removal_step
left join steps as last_event on last_event.job = run.job and last_event.step = last_step
-- Without a start it takes a sign of execution: a failed transfer and a no-op job close no run.
where has_start
    or usage.execute_seconds is not null
        and (usage.execute_seconds > 0 or closer.code = ulog_terminated())
    or usage.cpu_seconds > 0
    or not has_submission and (first_sign_at is not null or closer.code = ulog_terminated());

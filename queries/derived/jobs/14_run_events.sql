-- The same stretches, with what their opening and closing events say.
create or replace temp table run_events as
with picked as (
    select
        run.* exclude (opening_step, closing_step, usage_step),
        opening_step is not null as has_start,
        -- A user's start must not shorten or shrink a run whose end the EventLog has.
        opening.origin != 'event_log' and usage.origin = 'event_log' as is_overruled,
        if(
            is_overruled and usage.code = ulog_terminated()
                and epoch(usage.time) - usage.execute_seconds < epoch(opening.time) - 5,
            to_timestamp(epoch(usage.time) - usage.execute_seconds), opening.time
        ) as opened_at,
        opening.slot, opening.execute_host,
        closer.time as closed_at, closer.code as closing_code, closer.origin as closing_origin,
        closer.reason as closing_reason, closer.reason_code as closing_reason_code, closer.requeued,
        closer.source as end_source, closer.source_offset as end_source_offset,
        usage.exit_code, usage.signal, usage.request_cores, usage.request_memory_mb,
        usage.execute_seconds, usage.reason as usage_reason,
        usage.checkpointed or is_after_checkpoint(usage.reason_code) as lost_nothing,
        coalesce(share_of_cpu, usage.cpu_seconds) as cpu_seconds,
        coalesce(if(is_overruled, usage.cores, null), opening.cores, usage.cores) as cores,
        coalesce(if(is_overruled, usage.gpus, null), opening.gpus, usage.gpus) as gpus,
        coalesce(opening.memory_mb, usage.memory_mb) as memory_mb,
        coalesce(opening.origin != 'event_log', is_by_users_word)
            or coalesce(closer.origin != 'event_log', false)
            as is_from_users_logs,
        coalesce(opening.source, closer.source) as source,
        coalesce(opening.source_offset, closer.source_offset) as source_offset
    from run_steps as run
    left join steps as opening on opening.job = run.job and opening.step = opening_step
    left join steps as closer on closer.job = run.job and closer.step = closing_step
    left join steps as usage
        on usage.job = run.job and usage.step = if(epoch(usage_at) <= settled_at, usage_step, null)
)

select
    * replace (
        -- After a failed start, HTCondor repeats the length of the run before.
        case
            when starts_with(usage_reason, 'Transfer input') then null
            when ready_at <= closed_at and epoch(closed_at) - execute_seconds < epoch(ready_at) - 2
                then null
            else execute_seconds
        end as execute_seconds
    ),
    -- An end that comes hours after any lease shows that the answer is only missing from the log.
    disconnected_at <= closed_at and (
        closing_code = ulog_reconnect_failed()
            or epoch(closed_at) - epoch(disconnected_at) <= 4 * 3600
    ) as was_never_answered,
    case
        when epoch(removal.time) <= settled_at and (hold.time <= removal.time) is not true
            then removal
        when epoch(hold.time) <= settled_at then hold
    end as sanction
from picked;

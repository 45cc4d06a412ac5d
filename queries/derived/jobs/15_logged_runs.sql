-- One row per run that a job's events show. Each step names its results for the next, since DuckDB
-- plans an expression again wherever its own select uses it.
create or replace temp table logged_runs as
with runs as (
    select
        *,
        coalesce(opened_at, to_timestamp(epoch(closed_at) - execute_seconds)) as started_at,
        case
            when closing_code in (ulog_terminated(), ulog_node_terminated()) then 'completed'
            when closing_code = ulog_reconnect_failed() or was_never_answered then 'lost'
            when sanction.is_hold then 'held'
            when is_by_policy(sanction.reason) then 'removed_by_policy'
            when sanction is not null then 'removed'
            when requeued then 'retried'
            when closing_code = ulog_evicted() then 'evicted'
            when closing_code = ulog_shadow_exception() then 'shadow_exception'
        end as outcome,
        coalesce(sanction.reason, closing_reason) as reason,
        case
            when not sanction.is_hold then vacated_by_removal()
            when outcome = 'shadow_exception' then vacated_by_exception()
            else coalesce(sanction.code, closing_reason_code)
        end as reason_code
    from run_events
    -- Without a start it takes a sign of execution: a failed transfer and a no-op job close no run.
    where not is_job_id(execute_host) and (
        has_start or execute_seconds > 0 or cpu_seconds > 0
        or (closing_code = ulog_terminated() and (execute_seconds = 0 or not has_submission))
        or (not has_submission and first_sign_at is not null)
    )
),

stopped as (
    select
        *,
        case
            when was_never_answered then disconnected_at
            -- A nodes log leaves out the disconnection, which came a lease earlier.
            when closing_code = ulog_reconnect_failed() and closing_origin = 'nodes_log'
                then greatest(
                started_at, to_timestamp(epoch(closed_at) - coalesce(lease_in(closing_reason), 0))
            )
            -- The end is stamped far ahead of the length that it reports. Only a termination's
            -- length is sure to be this run's, and after a checkpoint it may be only the last part.
            when epoch(closed_at) - epoch(started_at) - execute_seconds > 86400 * if(
                closing_code = ulog_terminated() and saves_began_at[2] is null, 1, 365
            )
                then to_timestamp(epoch(started_at) + execute_seconds)
            else closed_at
        end as ended_at,
        case
            when outcome in ('completed', 'retried') then 'exit'
            when outcome = 'lost' and 'schedd' in disconnection then 'schedd_lost'
            -- The shadow gives a machine 20 seconds to answer. One that answers is not lost, and
            -- if it no longer has the job, the starter has failed.
            when was_never_answered and epoch(closed_at) - epoch(disconnected_at) > 20
                then 'machine_lost'
            when was_never_answered and starts_with(closing_reason, 'Job not found')
                then 'system_error'
            when outcome = 'lost' then stop_cause(vacated_by_lost_contact(), closing_reason)
            when outcome is not null then stop_cause(reason_code, reason)
        end as stopped_by
    from runs
)

select
    job, node, is_last, has_start, started_at, ended_at, closed_at, first_sign_at, last_sign_at,
    if(closed_at is null, disconnected_at, null) as silent_since,
    last_file_id, outcome, stopped_by, exit_code, signal, slot, cores, gpus, memory_mb,
    request_cores, request_memory_mb, used_memory_mb, cpu_seconds, suspended_seconds,
    suspended_since, is_from_users_logs, source, source_offset, end_source, end_source_offset,
    machine_at(slot, execute_host) as machine,
    daemon_at(execute_host) as address,
    case
        when outcome = 'lost' then nullif(concat_ws(': ', disconnection, closing_reason), '')
        when outcome != 'completed' then reason
    end as stop_detail,
    case
        when lost_nothing then ended_at
        -- The last transfer of a job that has exited, or whose transfer fails, is its output.
        when stopped_by in ('exit', 'transfer_failure')
            or (outcome = 'held' and epoch(closed_at) - epoch(last_saved_at) <= 5)
            then saves_began_at[2]
        else saves_began_at[1]
    end as checkpoint_at
from stopped;

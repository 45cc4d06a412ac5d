-- One row per job that has events: what they say.
create or replace temp table logged_jobs as
select
    job, job_key, job_id,
    min(step) as first_step,
    min(time) as first_seen_at,
    max(time) as last_seen_at,
    min(time) filter (code = ulog_submit()) as submitted_at,
    min(time) filter (opens_run(code)) as first_started_at,
    -- A termination can be written twice, and be followed by a removal.
    arg_min({time: time, code: code, exit_code: exit_code, signal: signal, reason: reason}, step)
        filter (leaves_queue(code)) as ending,
    arg_max(
        case
            when code = ulog_held() then 'held'
            when opens_run(code)
                or code in (ulog_image_size(), ulog_suspended(), ulog_unsuspended()) then 'running'
            when code in (
                ulog_submit(), ulog_evicted(), ulog_shadow_exception(), ulog_released(),
                ulog_reconnect_failed()
            ) then 'idle'
        end,
        step
    ) as last_status,
    min(time) filter (code = ulog_held()) as first_hold_at,
    arg_min(code, step) filter (code in (ulog_held(), ulog_released()) or opens_run(code))
        = ulog_released() as is_released_first,
    bool_or(code = ulog_disconnected() and 'schedd' in reason) as has_lost_schedd,
    bool_and(is_job_id(execute_host)) filter (opens_run(code)) as only_mirrors_starts,
    bool_and(origin != 'event_log') filter (code = ulog_submit()) as is_submitted_by_users_word,
    bool_and(origin != 'event_log') as is_by_users_word,
    min(submit_host) as submit_host,
    min(dag_node) as dag_node,
    min(notes) as notes,
    case
        when bool_or(code = ulog_node_execute() or execute_host = 'MPI_job')
            then parallel_universe()
        when bool_or(
            code in (ulog_globus_submit(), ulog_grid_submit())
                or regexp_matches(execute_host, '^\w+ ')
        ) then grid_universe()
        when bool_or(slot is not null) then null
        when min(execute_host) = min(submit_host) or min(execute_host) like '%sock=schedd%'
            then scheduler_universe()
        when min(execute_host) like '%sock=starter%' then local_universe()
    end as apparent_universe,
    arg_min(source, step) as source,
    arg_min(source_offset, step) as source_offset
from steps
group by all;

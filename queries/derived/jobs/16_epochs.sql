-- One row per run that epoch history has.
create or replace temp table epochs as
with ads as (
    select
        job, epoch.*,
        epoch.last_started = history.last_started as is_latest,
        history.status as job_status, history.last_status as status_before,
        history.reason as remove_reason,
        coalesce(epoch.vacate_reason, epoch.hold_reason) as stop_reason,
        coalesce(nullif(epoch.vacate_code, 0), epoch.hold_code) as stop_code
    from history_copies as epoch
    join job_rows using (job_key)
    -- Beside events that were read in the wrong zone, each run would count twice.
    where epoch.kind = 'job_epoch' and epoch.queued = history.queued
        and epoch.own_schedd is not distinct from history.own_schedd
        and epoch.last_executing is not null and zone_error is null
    -- A schedd that crashed may try to reconnect to a run that is over, and write it again.
    qualify row_number()
        over (partition by job, epoch.last_started order by epoch.time, epoch.id) = 1
),

judged as (
    select
        *,
        case
            when exit_code is not null or signal is not null then case
                when not is_latest then 'retried'
                when coalesce(job_status = status_completed(), true) then 'completed'
                when status_before = status_held() then 'held'
                else 'retried'
            end
            when lease is not null then 'lost'
            when is_latest and job_status is not null and status_before is distinct
                from status_idle()
                then removal_outcome(status_before, remove_reason)
            when hold_code is not null or stop_code < 1000 then 'held'
            else 'evicted'
        end as outcome
    from (select *, lease_in(stop_reason) as lease from ads)
)

select
    job, last_started as shadow_started, time as written_at, outcome, stop_detail,
    to_timestamp(last_executing) as started_at,
    to_timestamp(greatest(last_executing, epoch(time) - coalesce(lease, 0))) as ended_at,
    if(exit_code is null and signal is null, stop_cause(cause_code, stop_detail), 'exit')
        as stopped_by,
    if(is_after_checkpoint(stop_code), time, to_timestamp(last_checkpoint)) as checkpoint_at,
    run_user_seconds + run_system_seconds as cpu_seconds,
    resident_kb / 1024 as used_memory_mb,
    coalesce(remote_pool, '') as remote_pool,
    exit_code, signal, slot, cores, gpus, memory_mb, request_memory_mb, nodes, source, source_offset
from (
    select
        *,
        if(outcome like 'removed%', remove_reason, stop_reason) as stop_detail,
        case
            when outcome like 'removed%' then vacated_by_removal()
            when outcome = 'lost' then vacated_by_lost_contact()
            else stop_code
        end as cause_code
    from judged
);

-- One row per job that uses a slot and has left the queue, with what history says of its last run.
create or replace temp table last_runs as
with ads as (
    select
        *,
        -- A removed job may have stopped running long before it left the queue.
        greatest(0, if(
            status = status_completed(),
            epoch(time) - last_started,
            least(epoch(time) - last_started, wall_seconds, last_wall_seconds)
        )) as last_seconds,
        if(status = status_completed(), 'completed', removal_outcome(last_status, reason))
            as last_outcome,
        case last_status when status_held() then hold_reason when status_idle() then vacate_reason
            else reason
        end as last_detail,
        case last_status when status_held() then hold_code when status_idle() then vacate_code
            else vacated_by_removal()
        end as last_code
    from (
        select job, submitted_at, began_at, last_known_at, unnest(history)
        from job_rows
        where has_left and uses_slot
    )
)

select
    *,
    to_timestamp(last_started) as last_started_at,
    to_timestamp(last_started + last_seconds) as last_ended_at,
    -- The last attempt may have failed before the job was executed.
    (shadow_starts > starts and last_executing is null) is true as last_never_ran,
    run_user_seconds + run_system_seconds as last_cpu_seconds,
    if(last_outcome = 'completed', 'exit', stop_cause(last_code, last_detail)) as last_stopped_by
from ads;

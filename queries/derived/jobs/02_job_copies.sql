-- One row per copy of an event of those ids.
create or replace temp table job_copies as
select
    row_number() over () as row_id, job_key, id, time, time as stamped_at, name, origin, guessed,
    torn, subproc_id, file_owner, file_id, source, source_offset, global_job_id,
    null::double as zone_error, null::varchar as other_source,
    code = ulog_ad_information() and '"RoutedToJobId"' in attributes::varchar as is_routed,
    if(
        code = ulog_ad_information() and origin = 'event_log'
            and '"RemotePool"' in attributes::varchar,
        attributes ->> 'RemotePool', null
    ) as remote_pool,
    -- An old form of the event for a disconnection ends the run.
    if(
        code = ulog_disconnected() and (attributes ->> 'EventDescription') like '%can not%',
        ulog_reconnect_failed(), code
    ) as code,
    if(code = ulog_submit(), concat_ws(' ', log_notes, user_notes), null) as notes,
    plausible_cpu_seconds(run_user_seconds::double + run_system_seconds) as cpu_seconds,
    plausible_seconds(execute_seconds) as execute_seconds,
    plausible_count(coalesce(cores, if(
        '"CpusProvisioned"' in attributes::varchar,
        try_cast(attributes ->> 'CpusProvisioned' as double), null
    ))) as cores,
    plausible_count(columns(['gpus', 'request_cores', 'request_gpus'])),
    plausible_mb(columns(['memory_mb', 'request_memory_mb', 'used_memory_mb'])),
    submit_host, dag_node, execute_host, slot, requeued, checkpointed, exit_code, signal, reason,
    reason_code, transfer_type, owner, acct_group, accounting_group, universe
from (from chunk_of('jobs') where cluster_id in (from due_clusters))
join due_jobs using (pool, schedd, cluster_id, proc_id)
where cluster_id > 0;

-- An id that users' logs or notes tell of is derived a second time, under the negative of its key,
-- from the administrator's logs alone.
update due_jobs set by_admin_logs = false
where job_key in (select job_key from job_copies where origin != 'event_log' or '=' in notes);

insert into due_jobs
select * replace (-job_key as job_key, true as by_admin_logs) from due_jobs where not by_admin_logs;

insert into job_copies
select * replace (-row_id as row_id, -job_key as job_key, null as notes)
from job_copies
where origin = 'event_log' and -job_key in (select job_key from due_jobs);

-- One row per ad in history: a job's last, or that of one of its runs.
create or replace temp table history_copies as
select
    job_key, id, time, kind, pool, schedd, source, source_offset, owner, acct_group,
    accounting_group,
    universe, exit_code, signal, reason, slot, resident_kb, global_job_id, remote_pool,
    last_status, holds, hold_reason, hold_code, vacate_reason, vacate_code,
    -- Under one name there may be two schedds, whose jobs have the same id and queue time. Only
    -- their last ads tell them apart, since a job's owner can edit its GlobalJobId meanwhile.
    if(
        list_contains(list(last_name) over alike, schedd_in(global_job_id)),
        schedd_in(global_job_id),
        coalesce(min(last_name) over alike, min(schedd_in(global_job_id)) over alike)
    ) as own_schedd,
    -- A finished job that was left in the queue is cleared from it by a removal.
    if(status = status_removed() and last_status = status_completed(), last_status, status)
        as status,
    -- A user can set RoutedToJobId too, but a job that was routed has had no slot.
    if(slot is null, routed_to, null) as routed_to,
    -- A dump of chosen attributes may have only the job's first start, or only its total time.
    plausible_epoch(coalesce(last_started, case
        when wall_seconds > 0 and (ad.status = status_completed() or first_started is null)
            then (epoch(time) - plausible_seconds(wall_seconds))::bigint
        when wall_seconds > 0 or ad.status = status_completed() then first_started
    end)) as last_started,
    plausible_epoch(columns('^(queued|first_started|last_(executing|checkpoint))$')),
    -- No slot has no cores.
    plausible_count(nullif(cores, 0)) as cores,
    plausible_seconds(columns('^((last_)?wall|suspended|committed)_seconds$')),
    plausible_cpu_seconds(columns('^(run|total)_(user|system)_seconds$')),
    plausible_count(columns('^((shadow_)?starts|nodes|request_cores|(request_)?gpus)$')),
    plausible_mb(columns(['memory_mb', 'request_memory_mb']))
from (
    select *, if(kind = 'job_history', schedd_in(global_job_id), null) as last_name
    from chunk_of('history') where cluster_id in (from due_clusters)
) as ad
join due_jobs using (pool, schedd, cluster_id, proc_id)
window alike as (partition by job_key, queued);

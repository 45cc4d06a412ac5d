-- The fields of model/jobs/records.py's Event. A figure that no job can have is unknown.
select
    id_number, id, epoch(time) as time, source, source_offset, name, origin, guessed, torn,
    origin_rank(origin) as rank, subproc_id as node, file_id, file_owner, submit_host, dag_node,
    user_or_null(file_owner) as writer, schedd_in(global_job_id) as own_schedd, owner, acct_group,
    submitter_for(accounting_group, acct_group) as submitter, universe, execute_host, slot,
    requeued, checkpointed, exit_code, signal, reason, reason_code, reason_subcode, transfer_type,
    -- An old form of the event for a disconnection ends the run.
    if(
        code = ulog_disconnected() and (attributes ->> 'EventDescription') like '%can not%',
        ulog_reconnect_failed(), code
    ) as code,
    code = ulog_ad_information() and '"RoutedToJobId"' in attributes::varchar as is_routed,
    if(
        code = ulog_ad_information() and origin = 'event_log'
            and '"RemotePool"' in attributes::varchar,
        attributes ->> 'RemotePool', null
    ) as remote_pool,
    if('=' in notes, [
        noted(notes, 'Owner'),
        submitter_for(noted(notes, 'AccountingGroup'), noted(notes, 'AcctGroup')),
        noted(notes, 'AcctGroup')
    ], null) as noted,
    if(opens_run(code), machine_at(slot, execute_host), null) as machine,
    if(opens_run(code), daemon_at(execute_host), null) as address,
    plausible_count(columns(['cores', 'gpus', 'request_cores', 'request_gpus'])),
    plausible_mb(columns('memory_mb$')), request_disk_kb, used_disk_kb,
    plausible_cpu_seconds(run_user_seconds::double + run_system_seconds) as cpu_seconds,
    plausible_seconds(execute_seconds) as execute_seconds
from (
    select
        * replace (coalesce(cores, if(
            '"CpusProvisioned"' in attributes::varchar,
            try_cast(attributes ->> 'CpusProvisioned' as double), null
        )) as cores),
        if(code = ulog_submit(), concat_ws(' ', log_notes, user_notes), null) as notes
    from chunk_of('jobs') where cluster_id in (from due_clusters) and cluster_id > 0
)
join due_jobs using (pool, schedd, cluster_id, proc_id)
-- Of an event's copies, the most trusted comes last.
order by id_number, rank desc;

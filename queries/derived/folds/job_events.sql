-- The fields of model/jobs/records.py's Event. A figure that no job can have is unknown.
select
    id_number, rowid, id::varchar, epoch(time), code, origin_rank(origin), guessed, torn,
    subproc_id,
    user_or_null(file_owner), file_id, source, source_offset, submit_host, dag_node,
    if(
        '=' in notes,
        [noted(notes, 'Owner'), noted(notes, 'AcctGroup'), noted(notes, 'AccountingGroup')], null
    ),
    execute_host, slot, if(opens_run(code), machine_at(slot, execute_host), null),
    if(opens_run(code), daemon_at(execute_host), null), plausible_count(cores),
    plausible_count(gpus),
    plausible_mb(memory_mb), plausible_count(request_cores), plausible_count(request_gpus),
    plausible_mb(request_memory_mb), plausible_mb(used_memory_mb), request_disk_kb, used_disk_kb,
    plausible_cpu_seconds(cpu_seconds), plausible_seconds(execute_seconds), requeued, checkpointed,
    exit_code, signal, reason, reason_code, reason_subcode, transfer_type, owner, acct_group,
    accounting_group, universe, schedd_in(global_job_id), is_routed, remote_pool
from job_copies
order by id_number;

-- One row per copy of an event of those ids.
create or replace temp table job_copies as
select
    id_number, id, time, name, origin, guessed, torn, subproc_id, file_owner, file_id, source,
    source_offset, global_job_id, submit_host, dag_node, execute_host, slot, requeued, checkpointed,
    exit_code, signal, reason, reason_code, transfer_type, owner, acct_group, accounting_group,
    universe, gpus, request_cores, request_gpus, memory_mb, request_memory_mb, used_memory_mb,
    request_disk_kb, used_disk_kb, reason_subcode,
    execute_seconds, run_user_seconds::double + run_system_seconds as cpu_seconds,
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
    coalesce(cores, if(
        '"CpusProvisioned"' in attributes::varchar,
        try_cast(attributes ->> 'CpusProvisioned' as double), null
    )) as cores
from (from chunk_of('jobs') where cluster_id in (from due_clusters))
join due_jobs using (pool, schedd, cluster_id, proc_id)
where cluster_id > 0;

-- The next step, database/folds/jobs.py, fills these. Its times are Unix times, and `copy` is a
-- rowid of job_copies.
create or replace temp table folded_spans (
    id_number bigint, first_at double, last_at double, has_unconfirmed_events boolean
);
create or replace temp table folded_surplus (copy bigint, zone_error double, other_source varchar);
create or replace temp table folded_disbelieved (copy bigint, time double, reason varchar);
create or replace temp table folded_steps (job bigint, copy bigint, time double);

create or replace temp table folded_jobs (
    job bigint, id_number bigint, by_admin_logs boolean, job_id uuid, owner varchar,
    owner_evidence varchar, submitter varchar, named_group varchar, group_evidence varchar,
    lacks_ad boolean, has_ads boolean, log_owner varchar, universe bigint, uses_slot boolean,
    request_cpus double, request_gpus double, request_memory_mb double, status varchar,
    exit_code bigint, signal bigint, remove_reason varchar, is_removed_by_policy boolean,
    logged_seconds double, booked_seconds double, books_differ_in varchar,
    submitted_at double, started_at double,
    finished_at double, began_at double, first_seen_at double, last_known_at double,
    has_logged_submission boolean, has_logged_end boolean, is_superseded boolean, zone_error double,
    own_schedd varchar, dag_node varchar, submit_host varchar, source varchar, source_offset bigint,
    left_at double, left_source varchar, left_offset bigint
);

create or replace temp table folded_waits (
    job bigint, started_at double, ended_at double, leads_to_start boolean, state varchar,
    detail varchar, machine varchar, hold_code bigint, hold_subcode bigint, hold_cause varchar
);

create or replace temp table folded_runs (
    job bigint, node bigint, machine varchar, address varchar, slot varchar, cores double,
    gpus double, memory_mb double, request_memory_mb double, used_memory_mb double,
    started_at double, ended_at double, last_sign_at double, silent_since double,
    suspended_since double, outcome varchar, stopped_by varchar, stop_detail varchar,
    exit_code bigint, signal bigint, cpu_seconds double, suspended_seconds double,
    wasted_on varchar, wasted_seconds double, estimated_because varchar, remote_pool varchar,
    request_disk_kb double, used_disk_kb double, checkpoints bigint,
    is_from_users_logs boolean, confirmed boolean, source varchar, source_offset bigint,
    end_source varchar, end_source_offset bigint
);

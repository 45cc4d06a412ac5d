insert into derived_jobs by name
select
    pool, schedd, cluster_id, proc_id, by_admin_logs, job_id, owner, owner_evidence, submitter,
    acct_group, group_evidence, lacks_ad, negotiated_as, began_at, first_seen_at, last_known_at,
    is_superseded, universe, uses_slot, dag_node, submit_host, source, source_offset, finished_at,
    zone_error, logged_seconds, booked_seconds, books_differ_in,
    request_cores as request_cpus, request_memory_mb, request_gpus,
    schedd_in(coalesce(history.global_job_id, global_job_id)) as own_schedd,
    queued_at as submitted_at,
    -- If the log begins after the submission, its first start may not be the job's first.
    if(
        job.submitted_at is not null and first_started_at is not null,
        first_started_at,
        coalesce(
            if(history.starts > 0, to_timestamp(history.first_started), null), first_started_at
        )
    ) as started_at,
    job.submitted_at is not null as has_logged_submission,
    ending is not null or first_seen_at is null as has_logged_end,
    case
        when ending.code = ulog_terminated() then 'completed'
        when ending is not null then 'removed'
        when has_left then if(history.status = status_completed(), 'completed', 'removed')
        else last_status
    end as status,
    -- A torn event may lack the result.
    case when status = 'completed'
        then if(ending.signal is null, coalesce(ending.exit_code, history.exit_code), null)
    end as exit_code,
    case when status = 'completed'
        then if(ending.exit_code is null, coalesce(ending.signal, history.signal), null)
    end as signal,
    if(status = 'removed', coalesce(ending.reason, history.reason), null) as remove_reason,
    if(has_left, (history.time, history.source, history.source_offset), null) as history_line
from job_rows as job
left join books using (job)
order by last_known_at;

insert into derived_job_steps by name
select
    pool, schedd, cluster_id, proc_id, by_admin_logs, owner, steps.job_id, time, code, name,
    steps.dag_node, slot, execute_host, exit_code, signal, reason, reason_code, steps.source,
    steps.source_offset
from steps
join job_rows using (job)
where code != ulog_image_size()
order by time;

insert into derived_runs by name
select
    pool, schedd, cluster_id, proc_id, by_admin_logs, job_id, node, owner, acct_group, began_at,
    last_known_at, machine, address, slot, cores, gpus, memory_mb, request_memory_mb,
    used_memory_mb, started_at, ended_at, last_sign_at, silent_since, outcome, stopped_by,
    stop_detail, exit_code,
    signal, cpu_seconds, suspended_since, wasted_on, wasted_seconds, estimated_because, source,
    source_offset, remote_pool,
    coalesce(suspended_seconds, 0) as suspended_seconds,
    coalesce(is_from_users_logs, false) as is_from_users_logs,
    regexp_matches(slot, '^[^@]*\d_\d+@') as is_on_dynamic_slot,
    -- It takes two records to confirm a run: its events, and history.
    has_size and is_from_history is not true and coalesce(
        agrees_with_epoch or (books.job is not null and books_differ_in is null), false
    ) as confirmed,
    coalesce(end_source, source) as end_source,
    coalesce(end_source_offset, source_offset) as end_source_offset
from job_runs
left join books on job_runs.job = books.job
order by last_known_at;

insert into derived_waits by name
select
    pool, schedd, cluster_id, proc_id, by_admin_logs, job_id, owner, acct_group, submitter,
    began_at, last_known_at, job_waits.* exclude (job),
    request_cores as request_cpus, request_memory_mb, request_gpus
from job_waits
join job_rows using (job)
order by last_known_at;

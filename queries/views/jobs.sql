-- One row per job, with the facts that only rules and stories need.
create or replace view job_details as
select
    * replace (
        case universe
            when 1 then 'standard' when 5 then 'vanilla' when 7 then 'scheduler' when 9 then 'grid'
            when 10 then 'java' when 11 then 'parallel' when 12 then 'local' when 13 then 'vm'
        end as universe,
        if(is_ruled, 'rule', group_evidence) as group_evidence
    ),
    epoch(started_at) - epoch(submitted_at) as wait_seconds,
    first_seen_at is null as estimated
from as_settings_have('derived_jobs');

create or replace view jobs as
select
    pool, schedd, cluster_id, proc_id, owner, acct_group, submitted_at, started_at, finished_at,
    status, exit_code, signal, remove_reason, wait_seconds, universe, uses_slot, dag_node,
    submitter, owner_evidence, group_evidence, estimated, job_id, source, source_offset,
    coalesce(request_cpus, queued_request.cpus) as request_cpus,
    coalesce(request_memory_mb, queued_request.memory_mb) as request_memory_mb,
    coalesce(request_gpus, queued_request.gpus) as request_gpus
from job_details;

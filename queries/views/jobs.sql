-- One row per job.
create or replace view jobs as
with endings as (
    select
        *,
        case
            when ending.code = 5 or (ending is null and history.status = 4) then 'completed'
            when ending.code = 9 or history_id is not null then 'removed'
            when last_code = 12 then 'held'
            when last_code in (1, 6, 10, 11, 14) then 'running'
            when last_code is not null then 'idle'
        end as status
    from job_attributions
    left join (
        select id as history_id,
            struct_pack(time, queued_at, first_started, starts, status, exit_code, signal, reason)
                as history
        from job_history
    ) using (history_id)
)

select
    pool,
    schedd,
    cluster_id,
    proc_id,
    owner,
    acct_group,
    coalesce(submitted_at, history.queued_at) as submitted_at,
    -- If the log begins after the submission, its first 001 may not be the job's first.
    if(
        endings.submitted_at is not null and first_started_at is not null,
        first_started_at,
        coalesce(
            if(history.starts > 0, to_timestamp(history.first_started), null), first_started_at
        )
    ) as started_at,
    coalesce(ending.time, history.time) as finished_at,
    status,
    if(status = 'completed', if(ending is null, history.exit_code, ending.exit_code), null)
        as exit_code,
    if(status = 'completed', if(ending is null, history.signal, ending.signal), null) as signal,
    if(status = 'removed', coalesce(ending.reason, history.reason), null) as remove_reason,
    epoch(started_at) - epoch(coalesce(submitted_at, history.queued_at)) as wait_seconds,
    case universe
        when 1 then 'standard' when 5 then 'vanilla' when 7 then 'scheduler' when 9 then 'grid'
        when 10 then 'java' when 11 then 'parallel' when 12 then 'local' when 13 then 'vm'
    end as universe,
    uses_slot(universe) as uses_slot,
    dag_node,
    submitter,
    owner_evidence,
    group_evidence,
    first_seen_at is null as estimated,
    job_id,
    source,
    source_offset
from endings;

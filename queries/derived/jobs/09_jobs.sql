-- One row per job, with what its runs need to know of it.
create or replace temp table due_job_rows as
-- Many jobs make the same claim.
with grouped as (
    select
        pool, known_from, submitter, named,
        configured.names = [] as has_no_groups,
        case
            when has_no_groups then '<none>'
            when submitter is not null then coalesce(
                submitter_group(submitter, configured), named, claimed_group(submitter)
            )
        end as acct_group
    from (select distinct pool, known_from, submitter, named from claims)
    left join configurations using (pool, known_from)
),

requests as (
    select
        job,
        arg_min(universe, (origin_rank(origin), universe)) as universe,
        arg_min(request_cores, (origin_rank(origin), first_at, request_cores)) as request_cores,
        arg_min(request_gpus, (origin_rank(origin), first_at, request_gpus)) as request_gpus,
        arg_min(request_memory_mb, (origin_rank(origin), first_at, request_memory_mb))
            as request_memory_mb
    from hints
    where is_ad
    group by job
)

select
    facts.* exclude (notes, apparent_universe, known_from),
    owner, owner_evidence, nullif(claims.submitter, '') as submitter, grouped.acct_group,
    coalesce(claim_evidence, if(has_no_groups, 'no_groups', null)) as group_evidence,
    lacks_ad, negotiated_as,
    lead(job) over (partition by job_key order by began_at, first_step, job_id) is not null
        as is_superseded,
    coalesce(history.universe, requests.universe, apparent_universe) as universe,
    coalesce(requests.request_cores, history.request_cores) as request_cores,
    coalesce(requests.request_gpus, history.request_gpus) as request_gpus,
    coalesce(requests.request_memory_mb, history.request_memory_mb) as request_memory_mb
from facts
join claims using (job)
join grouped
    on claims.pool = grouped.pool
    and claims.known_from is not distinct from grouped.known_from
    and claims.submitter is not distinct from grouped.submitter
    and claims.named is not distinct from grouped.named
left join requests using (job);

insert into derived_jobs by name
select
    pool, schedd, cluster_id, proc_id, by_admin_logs, job_id, owner, owner_evidence, submitter,
    acct_group, group_evidence, lacks_ad, negotiated_as, began_at, first_seen_at, last_known_at,
    is_superseded, universe, dag_node, submit_host, source, source_offset,
    coalesce(job.submitted_at, history.queued_at) as submitted_at,
    -- If the log begins after the submission, its first start may not be the job's first.
    if(
        job.submitted_at is not null and first_started_at is not null,
        first_started_at,
        coalesce(
            if(history.starts > 0, to_timestamp(history.first_started), null), first_started_at
        )
    ) as started_at,
    coalesce(ending.time, history.time) as finished_at,
    ending is not null or first_seen_at is null as has_logged_end,
    case
        when ending.code = ulog_terminated() or (ending is null and history.status = 4)
            then 'completed'
        when ending is not null or history is not null then 'removed'
        else last_status
    end as status,
    if(status = 'completed', if(ending is null, history.exit_code, ending.exit_code), null)
        as exit_code,
    if(status = 'completed', if(ending is null, history.signal, ending.signal), null) as signal,
    if(status = 'removed', coalesce(ending.reason, history.reason), null) as remove_reason,
    if(history is null, null, (history.time, history.source, history.source_offset)) as history_line
from due_job_rows as job
order by last_known_at;

insert into derived_job_steps by name
select
    pool, schedd, cluster_id, proc_id, by_admin_logs, owner, steps.job_id, time, code, name,
    steps.dag_node, slot, execute_host, exit_code, signal, reason, reason_code, steps.source,
    steps.source_offset
from steps
join due_job_rows using (job)
where code != ulog_image_size()
order by time;

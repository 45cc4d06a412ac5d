-- One row per job, with what its runs need to know of it.
create or replace temp table job_rows as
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
            as request_memory_mb,
        min(global_job_id) as global_job_id,
        bool_or(is_routed) as is_routed
    from hints
    where is_ad
    group by job
),

superseded as (
    select job
    from facts
    where job_key in (select job_key from facts group by job_key having count(*) > 1)
    qualify lead(job) over (partition by job_key order by began_at, first_step, job_id) is not null
),

-- A job that a factory makes has waited since its cluster was submitted.
factories as (
    select job, max(time) filter (code = ulog_cluster_submit()) as factory_at
    from facts
    join (
        select pool, schedd, cluster_id, time, code, origin
        from job_copies join due_jobs using (job_key)
        where code in (ulog_cluster_submit(), ulog_cluster_remove()) and job_key > 0
    ) using (pool, schedd, cluster_id)
    where time <= submitted_at and (origin = 'event_log' or is_submitted_by_users_word)
    group by job
    -- A factory that had gone made no job, so the cluster's number was used again.
    having coalesce(
        epoch(max(time) filter (code = ulog_cluster_remove() and time < submitted_at))
            <= epoch(factory_at),
        true
    )
)

select
    facts.* exclude (notes, apparent_universe, known_from),
    owner, owner_evidence, nullif(claims.submitter, '') as submitter, grouped.acct_group,
    coalesce(claim_evidence, if(has_no_groups, 'no_groups', null)) as group_evidence,
    lacks_ad, negotiated_as, global_job_id,
    coalesce(factory_at, submitted_at, history.queued_at) as queued_at,
    coalesce(factory_at < submitted_at, false) as is_materialised,
    coalesce(ending.time, if(has_left, history.time, null)) as finished_at,
    job in (from superseded) as is_superseded,
    coalesce(history.universe, requests.universe, apparent_universe) as universe,
    -- A routed job is charged as its copy, which may be another schedd's.
    uses_slot(coalesce(history.universe, requests.universe, apparent_universe))
        and not coalesce(
            if(is_by_users_word and has_left, null, only_mirrors_starts),
            history.routed_to is not null or is_routed, false
        ) as uses_slot,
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
left join requests using (job)
left join factories using (job);

-- One row per job, with its owner and group.
create or replace temp table job_rows as
with stretches as materialized (from configurations),

claims as materialized (
    select
        folded_jobs.*, due_jobs.pool, due_jobs.schedd, cluster_id, proc_id, known_from,
        negotiated_as, if(coalesce(owner_evidence = 'file_owner', true), login, null) as login,
        -- An ad without a group shows that the job has none, if groups are logged or none exist.
        group_evidence is not null
            and (coalesce(len(configured.names), 0) = 0 or logger.pool is not null) as has_no_group,
        coalesce(submitter, negotiated_as[1], if(has_no_group, '', null)) as name,
        hash(due_jobs.pool, known_from, name, acct_group) as claim
    from folded_jobs
    join due_jobs using (id_number)
    left join negotiated using (job)
    left join derived_group_loggers as logger using (pool, schedd)
    left join stretches
        on due_jobs.pool = stretches.pool and began_at >= known_from and began_at < known_until
),

-- Many jobs make the same claim.
grouped as (
    select claim, configured.names = [] as has_no_groups, case
        when has_no_groups then '<none>'
        when name is not null
            then coalesce(submitter_group(name, configured), acct_group, claimed_group(name))
    end as found_group
    from (select distinct claim, pool, known_from, name, acct_group from claims)
    left join stretches using (pool, known_from)
)

select claims.* exclude (id_number, known_from, login, has_no_group, name, claim) replace (
    job_id::uuid as job_id, coalesce(login, owner) as owner, nullif(name, '') as submitter,
    if(login is null, owner_evidence, 'match') as owner_evidence, found_group as acct_group,
    case
        when submitter is null and negotiated_as is not null then 'match'
        when name is not null then group_evidence
        when has_no_groups then 'no_groups'
    end as group_evidence
)
from claims join grouped using (claim);

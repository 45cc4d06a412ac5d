-- One row per job, with its owner and group. Where its own records lack them, the negotiator's
-- lines may tell, and then the account that owns its log.
create or replace temp table job_rows as
with dated as materialized (
    select
        folded.* exclude (left_at, left_source, left_offset) replace (
            to_timestamp(submitted_at) as submitted_at, to_timestamp(started_at) as started_at,
            to_timestamp(finished_at) as finished_at, to_timestamp(began_at) as began_at,
            to_timestamp(first_seen_at) as first_seen_at,
            to_timestamp(last_known_at) as last_known_at
        ),
        due_jobs.pool, schedd, cluster_id, proc_id, known_from,
        if(left_at is null, null, (to_timestamp(left_at), left_source, left_offset)) as history_line
    from folded_jobs as folded
    join due_jobs using (id_number)
    left join configurations on due_jobs.pool = configurations.pool
        and to_timestamp(began_at) >= known_from and to_timestamp(began_at) < known_until
),

doubtful as materialized (from dated where lacks_ad),

groups as materialized (
    select pool, known_from, unnest(configured.names) as name from configurations
),

negotiated as (
    select
        job, any_value(negotiated_as) as negotiated_as,
        -- A bare name may be a group's that was given without a user.
        min(if(groups.name is null, login_in(name, submitter_group(name, configured)), null))
            as login
    from (select *, unnest(negotiated_as) as name from submitters_of('doubtful'))
    join doubtful using (job)
    left join configurations using (pool, known_from)
    left join groups using (pool, known_from, name)
    group by job
),

claims as materialized (
    select
        dated.* replace (
            coalesce(owner, login, log_owner) as owner,
            case
                when owner is not null then owner_evidence
                when login is not null then 'match'
                when log_owner is not null then 'file_owner'
            end as owner_evidence,
            coalesce(submitter, negotiated_as[1], if(has_no_group, '', null)) as submitter,
            case
                when submitter is not null then group_evidence
                when negotiated_as is not null then 'match'
                when has_no_group then 'job_ad'
            end as group_evidence
        ),
        negotiated_as
    from (
        -- An ad without a group shows that the job has none, if groups are logged or there are
        -- none.
        select *, has_ads and (
            hash(pool, known_from) not in (select hash(pool, known_from) from groups)
            or hash(pool, schedd) in (select hash(pool, schedd) from derived_group_loggers)
        ) as has_no_group
        from dated
    ) as dated
    left join negotiated using (job)
),

-- Many jobs make the same claim.
grouped as (
    select
        hash(pool, known_from, submitter, named_group) as claim,
        configured.names = [] as has_no_groups,
        case
            when has_no_groups then '<none>'
            when submitter is not null then coalesce(
                submitter_group(submitter, configured), named_group, claimed_group(submitter)
            )
        end as acct_group
    from (select distinct pool, known_from, submitter, named_group from claims)
    left join configurations using (pool, known_from)
)

select
    claims.* exclude (id_number, named_group, has_ads, has_no_group, log_owner,
        known_from) replace (
        nullif(submitter, '') as submitter,
        coalesce(group_evidence, if(has_no_groups, 'no_groups', null)) as group_evidence
    ),
    acct_group
from claims join grouped on claim = hash(pool, known_from, submitter, named_group);

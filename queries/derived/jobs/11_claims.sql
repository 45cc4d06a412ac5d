-- One row per job: its owner and the group that it claims, by the best evidence there is.
create or replace temp table claims as
-- Nothing outranks the EventLog, so most jobs need no word from the negotiator.
with doubtful as materialized (
    select job, pool, schedd, cluster_id, submit_host, began_at, last_known_at, known_from
    from facts
    anti join (from ads where origin = 'event_log' and owner is not null and submitter is not null)
        using (job)
),

negotiated as materialized (from submitters_of('doubtful')),

groups as materialized (
    select pool, known_from, unnest(configured.names) as name from configurations
),

evidence as (
    select
        job, if(origin = 'event_log', 1, 3) as rank, 'job_ad' as evidence, owner, acct_group,
        submitter
    from ads
    union all
    select
        job, 2, 'history', history.owner, history.acct_group,
        coalesce(history.accounting_group, history.acct_group || '.user', '')
    from facts
    where history is not null
    union all
    select
        job, 4, 'notes', noted(notes, 'Owner'), noted(notes, 'AcctGroup'),
        coalesce(noted(notes, 'AccountingGroup'), noted(notes, 'AcctGroup') || '.user')
    from facts
    where '=' in notes
    union all
    select
        job, 5, 'match',
        -- A bare name may be a group's that was given without a user.
        if(groups.name is null, login_in(name, submitter_group(name, configured)), null), null, name
    from (select job, unnest(negotiated_as) as name from negotiated)
    join doubtful using (job)
    left join configurations using (pool, known_from)
    left join groups using (pool, known_from, name)
    union all
    select distinct job, 6, 'file_owner', log_owner, null, null
    from hints
    where log_owner is not null
    union all
    -- An ad without a group shows that the job has none, if groups are logged or there are none.
    select job, 7, 'job_ad', null, null, ''
    from doubtful
    semi join ads using (job)
    left join (select distinct pool, known_from, true as has_groups from groups)
        using (pool, known_from)
    where has_groups is null or (pool, schedd) in (select (pool, schedd) from derived_group_loggers)
),

best as (
    select
        job,
        arg_min({name: owner, evidence: evidence}, (rank, owner)) filter (owner is not null)
            as owner,
        arg_min(
            {submitter: submitter, named: acct_group, evidence: evidence},
            (rank, submitter, acct_group)
        ) filter (submitter is not null) as claim
    from evidence
    group by job
)

select
    job, pool, known_from, owner.name as owner, owner.evidence as owner_evidence, claim.submitter,
    claim.named, claim.evidence as claim_evidence, negotiated_as,
    job in (select job from doubtful) as lacks_ad
from (select job, pool, known_from from facts)
left join best using (job)
left join negotiated using (job);

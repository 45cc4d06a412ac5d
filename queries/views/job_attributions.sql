-- One row per job: its facts, and whose it is by the best evidence there is.
create or replace view job_attributions as
with facts as materialized (
    select
        *,
        coalesce(submitted_at, history.queued_at, first_seen_at) as began_at,
        greatest(last_seen_at, history.time) as last_known_at
    from job_facts
),

lives as (
    select job_id, pool, schedd, cluster_id, proc_id,
        if(is_first_with_id, the_beginning(), first_seen_at) as since
    from facts
    where first_seen_at is not null
),

-- Every copy of an event counts here: only a user log's has that file's owner.
hints as (
    select
        job_id, raw_jobs.pool, raw_jobs.schedd, time, code, origin, file_owner, owner, acct_group,
        coalesce(accounting_group, acct_group || '.user') as submitter,
        universe, request_cores, request_gpus, request_memory_mb
    from (
        from raw_jobs
        where (code = 28 or file_owner not in ('root', 'condor'))
            and is_in_scope(pool, schedd, cluster_id, proc_id)
    ) as raw_jobs
    asof join lives
        on raw_jobs.pool = lives.pool and raw_jobs.schedd = lives.schedd
        and raw_jobs.cluster_id = lives.cluster_id and raw_jobs.proc_id = lives.proc_id
        and raw_jobs.time >= lives.since
    where origin = 'event_log' or not admin_logs_only()
),

ads as (
    select
        job_id, pool, schedd, origin,
        arg_max(owner, (time, owner)) as owner,
        arg_max(submitter, (time, submitter)) as submitter,
        arg_max(acct_group, (time, acct_group)) as acct_group
    from hints
    where code = 28
    group by all
),

requests as (
    select
        job_id,
        arg_min(universe, (origin_rank(origin), universe)) as universe,
        arg_min(request_cores, (origin_rank(origin), time, request_cores)) as request_cores,
        arg_min(request_gpus, (origin_rank(origin), time, request_gpus)) as request_gpus,
        arg_min(request_memory_mb, (origin_rank(origin), time, request_memory_mb))
            as request_memory_mb
    from hints
    where code = 28
    group by job_id
),

-- One line stands for many jobs of a cluster, which all have the one submitter.
negotiated as (
    select
        pool, cluster_id, host_of(schedd_address) as host, alias_of(schedd_address) as alias,
        regexp_replace(submitter, '@[^@]*$', '') as submitter,
        min(time) as since, max(time) as until
    from raw_negotiator
    where kind in ('match', 'rejection') and not starts_with(submitter, 'DedicatedScheduler@')
    group by all
),

configurations as materialized (from group_configurations_between(the_beginning(), the_end())),

evidence as (
    select job_id, if(origin = 'event_log', 1, 3) as rank, 'job_ad' as evidence, owner, acct_group,
        submitter
    from ads
    union all
    select job_id, 2, 'history', history.owner, history.acct_group,
        coalesce(history.accounting_group, history.acct_group || '.user', '')
    from facts
    where history is not null
    union all
    select job_id, 4, 'notes', noted(notes, 'Owner'), noted(notes, 'AcctGroup'),
        coalesce(noted(notes, 'AccountingGroup'), noted(notes, 'AcctGroup') || '.user')
    from facts
    where '=' in notes and not admin_logs_only()
    union all
    select job_id, 5, 'match',
        -- A bare name may be a group's that was given without a user.
        if(
            submitter in (select unnest(configured.names) from configurations), null,
            regexp_extract(submitter, '[^.]*$')
        ),
        null, submitter
    from facts
    join negotiated using (pool, cluster_id)
    where (host = host_of(submit_host) or alias = schedd) and since <= last_known_at
        and until >= began_at
    union all
    select distinct job_id, 6, 'file_owner', file_owner, null, null
    from hints
    where file_owner not in ('root', 'condor')
    union all
    -- A 028 without a group shows that the job has none, if groups are logged or there are none.
    select job_id, 7, 'job_ad', null, null, ''
    from ads
    where pool not in (select pool from configurations where len(configured.names) > 0)
        or (pool, schedd) in (
            select distinct (pool, schedd)
            from raw_jobs
            where origin = 'event_log' and coalesce(accounting_group, acct_group) is not null
        )
),

best as (
    select
        job_id,
        arg_min({name: owner, evidence: evidence}, (rank, owner)) filter (owner is not null)
            as owner,
        arg_min({submitter: submitter, named: acct_group, evidence: evidence}, (rank, submitter))
            filter (submitter is not null) as claim
    from evidence
    group by job_id
),

grouped as (
    select
        facts.*,
        configured,
        owner.name as owner,
        owner.evidence as owner_evidence,
        nullif(claim.submitter, '') as submitter,
        coalesce(claim.evidence, if(configured.names = [], 'no_groups', null)) as claim_evidence,
        case
            when configured.names = [] then '<none>'
            when claim.submitter is not null then coalesce(
                submitter_group(claim.submitter, configured), claim.named,
                claimed_group(claim.submitter)
            )
        end as negotiated_group
    from facts
    left join best using (job_id)
    asof left join configurations on facts.pool = configurations.pool and began_at >= known_from
),

rules as (
    select unnest(rule), position
    from (
        select unnest(given) as rule, generate_subscripts(given, 1) as position
        from (
            select from_json(setting('group_rules'), '[{"owner": "varchar", "group": "varchar"}]')
                as given
        )
    )
    union all
    select '', nullif(setting('default_group') ->> '$', ''), 1e9
),

ruled as (
    select owners.owner, arg_min("group", position) as ruled_group
    from (select distinct owner from grouped) as owners
    join rules on regexp_matches(owners.owner, rules.owner)
    group by all
)

select
    grouped.* exclude (negotiated_group, claim_evidence, configured),
    coalesce(
        nullif(negotiated_group, '<none>'),
        configured.names[list_position(configured.lowered, lower(ruled_group))],
        ruled_group,
        negotiated_group
    ) as acct_group,
    if(
        nullif(negotiated_group, '<none>') is null and ruled_group is not null, 'rule',
        claim_evidence
    ) as group_evidence,
    coalesce(history.universe, requests.universe, apparent_universe) as universe,
    coalesce(requests.request_cores, history.request_cores) as request_cores,
    coalesce(requests.request_gpus, history.request_gpus) as request_gpus,
    coalesce(requests.request_memory_mb, history.request_memory_mb) as request_memory_mb
from grouped
left join ruled using (owner)
left join requests using (job_id);

-- One row per job: its facts, and whose it is by the best evidence there is.
create or replace view job_attributions as
with facts as materialized (from job_facts),

history as materialized (
    select job_id, owner, acct_group, accounting_group, universe, request_cores, request_gpus,
        request_memory_mb
    from facts
    join job_history on id = history_id
),

lives as materialized (
    select job_id, pool, schedd, cluster_id, proc_id, is_first_with_id, first_step,
        if(is_first_with_id, the_beginning(), first_seen_at) as since
    from facts
    where first_seen_at is not null
),

reused as materialized (
    select distinct pool, schedd, cluster_id, proc_id from lives where not is_first_with_id
),

-- Every copy of an event counts here: only a user log's has that file's owner.
-- Those that say the same make one row, unless their times must tell which job they belong to.
statements as materialized (
    select
        pool, schedd, cluster_id, proc_id, code = 28 as is_ad, origin, file_owner, owner,
        acct_group, accounting_group, universe, request_cores, request_gpus, request_memory_mb,
        if(reused.pool is null, null, time) as told_at,
        min(time) as first_at,
        max(time) as last_at
    from scoped_jobs
    left join reused using (pool, schedd, cluster_id, proc_id)
    where code = 28 or file_owner not in ('root', 'condor')
    group by all
),

hints as materialized (
    select job_id, statements.*
    from statements
    join lives using (pool, schedd, cluster_id, proc_id)
    where told_at is null
    union all
    select job_id, s.*
    from (from statements where told_at is not null) as s
    asof join (
        from lives semi join reused using (pool, schedd, cluster_id, proc_id)
        qualify first_step = max(first_step)
            over (partition by pool, schedd, cluster_id, proc_id, since)
    ) as lives
        on s.pool = lives.pool and s.schedd = lives.schedd and s.cluster_id = lives.cluster_id
        and s.proc_id = lives.proc_id and told_at >= since
),

ads as materialized (
    select
        job_id, pool, schedd, origin,
        arg_max(owner, (last_at, owner)) as owner,
        arg_max(submitter, (last_at, submitter)) as submitter,
        arg_max(acct_group, (last_at, acct_group)) as acct_group
    from (select *, coalesce(accounting_group, acct_group || '.user') as submitter from hints)
    where is_ad
    group by all
),

requests as (
    select
        job_id,
        arg_min(universe, (origin_rank(origin), universe)) as universe,
        arg_min(request_cores, (origin_rank(origin), first_at, request_cores)) as request_cores,
        arg_min(request_gpus, (origin_rank(origin), first_at, request_gpus)) as request_gpus,
        arg_min(request_memory_mb, (origin_rank(origin), first_at, request_memory_mb))
            as request_memory_mb
    from hints
    where is_ad
    group by job_id
),

configurations as materialized (from scoped_configurations),

in_force as materialized (
    select job_id, configuration_id
    from (select job_id, pool, began_at from facts) as facts
    asof left join (select pool, known_from, configuration_id from configurations) as c
        on facts.pool = c.pool and began_at >= known_from
),

configured_groups as (
    select configuration_id, unnest(configured.names) as name from configurations
),

-- Nothing outranks the EventLog, so most jobs need no word from the negotiator.
doubtful as materialized (
    select job_id, pool, schedd, cluster_id, submit_host, began_at, last_known_at,
        configuration_id
    from facts
    join in_force using (job_id)
    anti join (from ads where origin = 'event_log' and owner is not null and submitter is not null)
        using (job_id)
),

-- One line stands for many jobs of a cluster, which all have the one submitter.
negotiated as (
    select
        pool, cluster_id, host_of(schedd_address) as host, alias_of(schedd_address) as alias,
        without_domain(submitter) as submitter,
        min(time) as since, max(time) as until
    from stored_negotiator
    semi join doubtful using (pool, cluster_id)
    where kind in ('match', 'rejection') and not starts_with(submitter, 'DedicatedScheduler@')
    group by all
),

evidence as (
    select job_id, if(origin = 'event_log', 1, 3) as rank, 'job_ad' as evidence, owner, acct_group,
        submitter
    from ads
    union all
    select job_id, 2, 'history', owner, acct_group,
        coalesce(accounting_group, acct_group || '.user', '')
    from history
    union all
    select job_id, 4, 'notes', noted(notes, 'Owner'), noted(notes, 'AcctGroup'),
        coalesce(noted(notes, 'AccountingGroup'), noted(notes, 'AcctGroup') || '.user')
    from facts
    where '=' in notes and not admin_logs_only()
    union all
    select job_id, 5, 'match',
        -- A bare name may be a group's that was given without a user.
        if(name is null, regexp_extract(submitter, '[^.]*$'), null),
        null, submitter
    from doubtful
    join negotiated using (pool, cluster_id)
    left join configured_groups
        on doubtful.configuration_id = configured_groups.configuration_id and name = submitter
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
    join (select job_id, configuration_id from doubtful) using (job_id)
    where (configuration_id in (select configuration_id from configured_groups)) is not true
        or (pool, schedd) in (
            select distinct (pool, schedd)
            from stored_jobs
            semi join (select distinct pool, schedd from doubtful) using (pool, schedd)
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

claims as materialized (
    select
        job_id,
        configuration_id,
        owner.name as owner,
        owner.evidence as owner_evidence,
        claim.submitter,
        claim.named,
        claim.evidence as claim_evidence
    from in_force
    left join best using (job_id)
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
    from (select distinct owner from claims) as owners
    join rules on regexp_matches(owners.owner, rules.owner)
    group by all
),

-- Many jobs make the same claim.
grouped as (
    select
        configuration_id, owner, submitter, named, claim_evidence,
        case
            when configured.names = [] then '<none>'
            when submitter is not null then coalesce(
                submitter_group(submitter, configured), named, claimed_group(submitter)
            )
        end as negotiated_group,
        coalesce(
            nullif(negotiated_group, '<none>'),
            configured.names[list_position(configured.lowered, lower(ruled_group))],
            ruled_group,
            negotiated_group
        ) as acct_group,
        case
            when nullif(negotiated_group, '<none>') is null and ruled_group is not null then 'rule'
            when claim_evidence is not null then claim_evidence
            when configured.names = [] then 'no_groups'
        end as group_evidence
    from (select distinct configuration_id, owner, submitter, named, claim_evidence from claims)
    left join configurations using (configuration_id)
    left join ruled using (owner)
)

select
    facts.* exclude (notes, apparent_universe),
    claims.owner,
    owner_evidence,
    nullif(claims.submitter, '') as submitter,
    grouped.acct_group,
    group_evidence,
    coalesce(history.universe, requests.universe, apparent_universe) as universe,
    coalesce(requests.request_cores, history.request_cores) as request_cores,
    coalesce(requests.request_gpus, history.request_gpus) as request_gpus,
    coalesce(requests.request_memory_mb, history.request_memory_mb) as request_memory_mb
from facts
join claims using (job_id)
join grouped
    on claims.configuration_id is not distinct from grouped.configuration_id
    and claims.owner is not distinct from grouped.owner
    and claims.submitter is not distinct from grouped.submitter
    and claims.named is not distinct from grouped.named
    and claims.claim_evidence is not distinct from grouped.claim_evidence
left join requests using (job_id)
left join history using (job_id);

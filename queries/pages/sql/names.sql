-- One row per user, group and machine. The viewer may open those that are seen. Others may still be
-- named: the group of one's own job, for example.
-- Each step reads all time, so it reads few columns.
with accounts as materialized (
    select *, is_seen(owner, acct_group) as is_seen
    from (select distinct owner, acct_group from job_details)
),

submitters as materialized (
    select submitter, min(login_in(submitter, acct_group)) as login
    from (
        select distinct submitter, acct_group from derived_requests
        union
        select distinct victim, null from derived_requests
        union
        -- A cause can quote a START, which may name people who have never submitted.
        select unnest(regexp_extract_all(literal, '[\w.-]+')) || '@', null
        from (
            select unnest(regexp_extract_all(start, '"[^"]*"')) as literal
            from (select distinct start from derived_machines)
            where regexp_matches(start, '(?i)owner|user|group') and not is_seen(null, null)
        )
        union
        -- The census's causes name whoever was in the way.
        select distinct submitter || '@', acct_group from derived_priorities
        union
        select distinct blocked_by || '@', null from derived_census_causes
        where cause in ('pool_full', 'memory_full', 'gpus_full', 'fragmented')
    )
    group by submitter
),

groups as materialized (
    select distinct acct_group from derived_group_cycles
    union
    select unnest(ancestry(acct_group)) from accounts
),

machines as materialized (
    select distinct machine from derived_runs where is_seen(null, null)
    union
    select machine_of(slot) from (select distinct slot from derived_requests)
    where is_seen(null, null)
    union
    select distinct machine from derived_machines where is_seen(null, null)
    union
    select machine from claim_failures where is_seen(null, null)
    union
    select distinct machine
    from as_settings_have('derived_runs')
    where not is_seen(null, null) and (
        owner = getvariable('viewer').login
        or acct_group in (from groups where is_seen(null, acct_group))
    )
),

mentions as (
    select 'user' as kind, owner as name, is_seen, false as may_be_named from accounts
    union all
    select
        'user', coalesce(login, regexp_extract(without_domain(submitter), '[^.]*$')),
        login is not null and is_seen(login, null), is_seen(login, claimed_group(submitter))
    from submitters
    union all
    select 'group', acct_group, is_seen(null, acct_group), false from groups
    union all
    select 'group', unnest(ancestry(acct_group)), false, is_seen from accounts
    union all
    select 'group', unnest(ancestry(claimed_group(submitter))), false,
        is_seen(login, claimed_group(submitter))
    from submitters
    union all
    select 'machine', machine, true, true from machines
)

select kind, name, bool_or(is_seen) as is_seen, bool_or(is_seen or may_be_named) as may_be_named
from mentions
where name != ''
group by kind, name
order by kind desc, name;

-- One row per pool of each user, group and machine, the one last heard of first. The viewer may
-- open those that are seen. Others may still be named: the group of one's own job, for example.
with accounts as materialized (
    select
        pool, owner, acct_group, is_seen(owner, acct_group) as is_seen,
        max(if(finished_at is null and is_superseded is not true, 'inf'::double, epoch(last_known_at)))
            as last_at
    from job_details
    group by pool, owner, acct_group
),

submitters as (
    select distinct pool, submitter, acct_group from derived_requests
    union
    select distinct pool, victim, null from derived_requests where victim is not null
),

groups as materialized (
    select pool, acct_group, epoch(max(last_at)) as last_at from group_mentions group by all
),

mentions as (
    select 'user' as kind, owner as name, pool, last_at, is_seen, is_seen as may_be_named
    from accounts
    union all
    select 'user', regexp_extract(submitter, '([^.@]*)@[^@]*$', 1) as login, pool, null,
        is_seen(login, null), is_seen(login, acct_group)
    from submitters
    union all
    -- A group that only the settings name is in every pool.
    select 'group', acct_group, pools.pool, last_at, is_seen(null, acct_group), false
    from groups
    join (select distinct pool from derived_reaches) as pools
        on coalesce(groups.pool = pools.pool, true)
    union all
    select 'group', unnest(ancestry(acct_group)), pool, null, false, is_seen from accounts
    union all
    select 'machine', machine, pool, max(coalesce(epoch(ended_at), 'inf')), true, true
    from as_settings_have('derived_runs')
    where is_seen(owner, acct_group)
    group by pool, machine
    union all
    select 'machine', machine_of(slot), pool, epoch(last_at), true, true
    from (select pool, slot, max(time) as last_at from derived_requests group by all)
    where is_seen(null, null)
    union all
    select 'machine', machine, pool, epoch(max(time)), true, true
    from claim_failures
    where is_seen(null, null)
    group by pool, machine
)

select
    kind, name, pool, max(last_at) filter (is_seen) as last_at, bool_or(is_seen) as is_seen,
    bool_or(is_seen or may_be_named) as may_be_named
from mentions
where name is not null
group by kind, name, pool
order by kind desc, last_at desc nulls last, name, pool;

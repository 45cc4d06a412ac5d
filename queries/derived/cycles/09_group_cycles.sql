delete from derived_group_cycles as cycle using due_stretches as due
where is_in_chunk(started_at) and cycle.pool = due.pool
    and second_of(started_at) between since and last_changed;

-- The view group_cycles judges from these facts whether a group starved.
insert into derived_group_cycles by name
with evidence as materialized (
    select group_evidence.*, pool, started_at, complete, pool_cores, free_cores, source,
        source_offset
    from group_evidence
    semi join (from cycle_spans where is_due) using (cycle_id)
    join (from derived_cycles where is_in_chunk(started_at)) using (cycle_id)
),

subtrees as (
    select cycle_id, ancestor, sum(own_used_cores) as used, sum(own_demand_cores) as demand
    from evidence
    join (
        select acct_group, unnest(lineage(acct_group)) as ancestor
        from (select distinct acct_group from evidence)
    ) using (acct_group)
    group by all
),

pools as (
    select
        cycle_id,
        -- If parents' quotas include their children's, then all together exceed the pool.
        coalesce(sum(quota_cores) > any_value(pool_cores) * 1.0001, true) as quotas_nest,
        sum(subtree_usage) filter ('.' not in acct_group and acct_group != '<none>')
            as used_by_groups
    from evidence
    group by cycle_id
),

figures as (
    select
        evidence.*,
        coalesce(
            if(quotas_nest, subtrees.used, own_used_cores),
            -- Before the quota table. The root's subtree is the whole pool.
            subtree_usage - if(acct_group = '<none>', coalesce(used_by_groups, 0), 0)
        ) as used_cores,
        if(quotas_nest, subtrees.demand, own_demand_cores) as demand_cores
    from evidence
    join pools using (cycle_id)
    join subtrees on subtrees.cycle_id = evidence.cycle_id and ancestor = lower(acct_group)
)

select
    pool, started_at, acct_group, complete, quota_cores, used_cores, demand_cores, own_used_cores,
    own_demand_cores, limit_cores, pool_cores, free_cores, skip_reason, cycle_id,
    source, source_offset, is_capped,
    if(
        quota_cores is null,
        has_idle_jobs is true and at_limit is not true,
        -- Demand outlasts the jobs by minutes, which only a turn that finds nobody to ask reveals.
        has_idle_jobs is true
            or (own_demand_cores - own_used_cores >= 1 and had_nobody_left is not true)
    ) as waiting,
    quota_cores < 1 and used_cores = 0 as is_shut_out,
    case when complete and quota_cores is not null
        then waiting and (least(quota_cores, demand_cores) - used_cores >= 1 or is_shut_out)
    end as is_short,
    case
        when pool_cores = 0 then 'no_machines'
        when not rejected and hit_schedd_error then 'schedd_error'
        when not rejected and ran_out_of_time then 'out_of_time'
        when quota_cores < 1 and coalesce(limit_cores, 0) < 1 then 'no_quota'
        when hit_concurrency_limit then 'concurrency_limit'
        when capped_by_parent or capped_at - own_used_cores < 1 or hit_ceiling then 'capped'
    end as stated_cause
from figures
order by started_at, acct_group;

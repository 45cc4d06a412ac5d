-- One row per group in a cycle, and whether it starved. docs/starvation.md has the definition.
create or replace macro group_cycles_in(spans, since, until) as table
with evidence as materialized (from group_evidence_in(spans, since, until)),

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
        sum(quota_cores) filter ('.' not in acct_group) > any_value(pool_cores) * 1.0001
            as oversubscribed,
        any_value(pool_cores) - sum(own_used_cores) as free_cores,
        sum(subtree_usage) filter ('.' not in acct_group and acct_group != '<none>')
            as used_by_groups
    from evidence
    group by cycle_id
),

figures as materialized (
    select
        evidence.*,
        oversubscribed,
        coalesce(
            if(quotas_nest, subtrees.used, own_used_cores),
            -- Before the quota table. The root's subtree is the whole pool.
            subtree_usage - if(acct_group = '<none>', coalesce(used_by_groups, 0), 0)
        ) as used_cores,
        if(quotas_nest, subtrees.demand, own_demand_cores) as demand_cores,
        free_cores < greatest(1, pool_full_share() * pool_cores)
            or may_not_preempt is true as pool_is_full,
        if(
            quota_cores is null,
            asked is true and at_limit is not true,
            asked is true or (own_demand_cores - own_used_cores >= 1 and skip_reason is not null)
        ) as waiting
    from evidence
    join pools using (cycle_id)
    join subtrees on subtrees.cycle_id = evidence.cycle_id and ancestor = lower(acct_group)
),

excesses as (
    select cycle_id, count(*) filter (used_cores > quota_cores) as groups_over_quota
    from figures group by cycle_id
),

judged as (
    select
        *,
        if(quota_cores is null, null, least(quota_cores, demand_cores)) as entitled_cores,
        groups_over_quota > (used_cores > quota_cores)::int as others_over_quota,
        case when complete and quota_cores is not null then
            waiting and (
                (
                    entitled_cores - used_cores >= 1
                        and used_cores < starvation_share() * entitled_cores
                )
                or (quota_cores < 1 and used_cores = 0)
            )
        end as starved
    from figures
    join excesses using (cycle_id)
    join query_table(spans) using (cycle_id)
)

select
    pool,
    started_at,
    acct_group,
    quota_cores,
    used_cores,
    demand_cores,
    starved,
    case
        when starved is not true then null
        when pool_cores = 0 then 'no_machines'
        when not rejected and hit_schedd_error then 'schedd_error'
        when not rejected and ran_out_of_time then 'out_of_time'
        when quota_cores < 1 and coalesce(limit_cores, 0) < 1 then 'no_quota'
        when hit_concurrency_limit then 'concurrency_limit'
        when capped_by_parent or hit_ceiling then 'capped'
        when pool_is_full and (others_over_quota or oversubscribed) then 'pool_full'
        when not pool_is_full and only_unmatched then 'no_match'
        else 'unknown'
    end as cause,
    waiting,
    if(entitled_cores < used_cores, 0, entitled_cores - used_cores) as deficit_cores,
    own_used_cores,
    own_demand_cores,
    limit_cores,
    skip_reason,
    cycle_id,
    source,
    source_offset,
    pool_cores
from judged;

create or replace macro group_cycles_between(since, until) as table
with cycle_spans as materialized (from cycle_spans_between(since, until))
from group_cycles_in('cycle_spans', since, until);

create or replace view group_cycles as
select * exclude (pool_cores) from group_cycles_between(the_beginning(), the_end());

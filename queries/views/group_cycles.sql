-- One row per group in a cycle, and whether it starved. docs/starvation.md has the definition.
create or replace view judged_group_cycles as
-- A claim can take a while to fail, so a failure counts for its own minute and the one before.
with failed_claims as (
    select
        pool as failed_pool,
        coalesce(nullif(lower(claimed_group(submitter)), ''), '<none>') as failed_group,
        second_of(time) // 60 - minutes_before as failed_minute,
        count(*) as failures,
        if(
            2 * count(*) filter (cause = 'claim_refused') >= failures,
            'claim_refused', 'machine_unreachable'
        ) as failed_for
    from claim_failures, range(2) as lags(minutes_before)
    where submitter is not null
    group by 1, 2, 3
)

select
    cycle.*,
    if(quota_cores is null, null, least(quota_cores, demand_cores)) as entitled_cores,
    is_full(free_cores, pool_cores, full_below) or may_not_preempt is true
        as pool_is_full,
    -- A group that holds its share of the memory makes others wait, and is no victim.
    coalesce(list_sum([h.mb for h in holders if is_within(h.name, acct_group)])
        >= held_mb * quota_cores / pool_cores, false) as holds_memory,
    case when is_short then
        not holds_memory and (used_cores < starving_below * entitled_cores or is_shut_out)
        else is_short
    end as starved,
    case
        when starved is not true then null
        when stated_cause is not null then stated_cause
        when held_mb is not null and (may_not_preempt or only_unmatched) then 'memory_full'
        when pool_is_full and others_hold_cores then 'pool_full'
        when failures >= matches then failed_for
        when not pool_is_full and only_unmatched then 'no_match'
        else 'unknown'
    end as cause,
    if(entitled_cores < used_cores, 0, entitled_cores - used_cores) as deficit_cores
from derived_group_cycles as cycle
left join memory_full_cycles using (cycle_id)
left join failed_claims
    on failed_pool = pool and failed_group = lower(acct_group)
    and failed_minute = second_of(matched_at) // 60
cross join (select starvation_share() as starving_below, pool_full_share() as full_below);

create or replace view group_cycles as
select
    pool, started_at, acct_group, quota_cores, used_cores, demand_cores, starved, cause, waiting,
    deficit_cores, own_used_cores, own_demand_cores, limit_cores, skip_reason, cycle_id, source,
    source_offset
from judged_group_cycles;

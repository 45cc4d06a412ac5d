-- One row per group that the negotiator names: what it was due, and what it had.
-- A cycle's figures hold until the next cycle, unless the negotiator then fell silent.
create temp table period_shares as
with cycles as (
    select
        cycle_id,
        lead(started_at) over (partition by pool order by started_at) as next_at,
        if(
            epoch(next_at - started_at) <= episode_gap_seconds(),
            overlap(started_at, next_at, $since, $until), 0
        ) / 3600
            as hours
    from derived_cycles
    where complete and started_at between $since - interval 1 day and $until + interval 1 day
),

shares as (
    select
        pool,
        acct_group,
        sum(hours) as negotiated_hours,
        sum(quota_cores * hours) / sum(hours) as quota_cores,
        sum(used_cores * hours) / sum(hours) as used_cores,
        sum(demand_cores * hours) / sum(hours) as demand_cores,
        sum(quota_cores * hours) / nullif(sum(pool_cores * hours), 0) as quota_share,
        sum(used_cores * hours) / nullif(sum(pool_cores * hours), 0) as pool_share,
        sum(deficit_cores * hours) as core_hours_below_entitlement
    from group_standings
    join cycles using (cycle_id)
    where hours > 0 and started_at between $since - interval 1 day and $until
    group by all
),

starved as (from starvation_totals('period_starvation', $since, $until) where hours > 0)

select
    shares.*,
    is_starving is true as is_starving,
    if(quota_cores is null, null, coalesce(starved.hours, 0)) as starved_hours,
    main_cause as starvation_cause,
    coalesce(hours_by_cause, map {}) as starved_hours_by_cause
from shares
left join starved using (pool, acct_group)
-- Quotas are no part of one user's report.
where pool = coalesce($pool, pool) and $user::varchar is null;

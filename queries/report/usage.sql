-- One row per user in a group, per group with its subgroups rolled up, and per report and pool.
with facts as (from period_usage where is_reported),

shown as (from facts semi join members on acct_group is not distinct from member),

ancestors as (
    select acct_group, unnest(ancestry(acct_group)) as ancestor
    from (select distinct acct_group from shown)
),

keyed as (
    select 'user' as level, * from shown
    union all
    select 'group', shown.* replace (ancestor as acct_group, null as owner)
    from shown
    left join ancestors using (acct_group)
    union all by name
    select 'total' as level, report, shown.* replace (null as acct_group, null as owner)
    from shown join members on acct_group is not distinct from member
    union all by name
    -- A group that was due something has a row even if it ran nothing.
    select 'group' as level, pool, acct_group
    from period_shares where quota_cores > 0 or used_cores > 0 or starved_hours > 0
),

-- The pools whose logs cover both periods, but for a quiet stretch at either end.
comparable as (
    select pool
    from (
        select *, least(86400, (epoch($until) - epoch($since)) / 10) as quiet from period_schedds
    ) as own
    where epoch($until) <= $now and not exists (
        from usage_gaps_between($before, $until) as gap where coalesce(gap.pool = own.pool, true)
    )
    group by pool
    having bool_and(first <= epoch($before) + quiet and last >= epoch($until) - quiet)
),

pools as (select pool, fsum(core_hours) as all_core_hours from facts group by pool)

select
    level,
    report,
    pool,
    acct_group,
    owner,
    coalesce(fsum(core_hours), 0) as core_hours,
    coalesce(fsum(previous_core_hours), 0) as previous_core_hours,
    if(
        pool in (from comparable),
        coalesce(fsum(core_hours), 0) / nullif(fsum(previous_core_hours), 0) - 1, null
    ) as change,
    coalesce(fsum(core_hours), 0) / nullif(any_value(all_core_hours), 0) as usage_share,
    coalesce(fsum(gpu_hours), 0) as gpu_hours,
    fsum(cpu_hours) filter (is_in_period) as cpu_hours,
    fsum(busy_core_hours) / nullif(fsum(measured_core_hours), 0) as cpu_efficiency,
    fsum(memory_asked_gb_hours) as memory_asked_gb_hours,
    fsum(memory_used_gb_hours) as memory_used_gb_hours,
    coalesce(fsum(wasted_core_hours) filter (wasted_on is not null), 0) as wasted_core_hours,
    {
        failed: fsum(wasted_core_hours) filter (wasted_on = 'failed'),
        retried: fsum(wasted_core_hours) filter (wasted_on = 'retried'),
        evicted: fsum(wasted_core_hours) filter (wasted_on = 'evicted'),
        held: fsum(wasted_core_hours) filter (wasted_on = 'held'),
        removed: fsum(wasted_core_hours) filter (wasted_on = 'removed'),
        removed_by_policy: fsum(wasted_core_hours) filter (wasted_on = 'removed_by_policy'),
        lost: fsum(wasted_core_hours) filter (wasted_on = 'lost'),
        shadow_exception: fsum(wasted_core_hours) filter (wasted_on = 'shadow_exception'),
        unknown: fsum(wasted_core_hours) filter (wasted_on = 'unknown')
    } as wasted_on,
    coalesce(sum(jobs) filter (outcome = 'succeeded'), 0)::bigint as jobs_succeeded,
    coalesce(sum(jobs) filter (outcome = 'failed'), 0)::bigint as jobs_failed,
    coalesce(sum(jobs) filter (outcome = 'removed'), 0)::bigint as jobs_removed,
    coalesce(sum(jobs) filter (outcome = 'unfinished'), 0)::bigint as jobs_unfinished,
    -- Both come from the same expression, so that DuckDB sorts the waits only once.
    list_aggregate(flatten(list(waits)), 'quantile_cont', [0.5, 0.95])[1] as median_wait_seconds,
    list_aggregate(flatten(list(waits)), 'quantile_cont', [0.5, 0.95])[2] as p95_wait_seconds,
    coalesce(fsum(core_hours) filter (estimated), 0) as estimated_core_hours,
    coalesce(fsum(flocked_core_hours), 0) as flocked_core_hours
from keyed
left join pools using (pool)
group by level, report, pool, acct_group, owner
-- Equal sums can differ in their last digits.
order by round(coalesce(fsum(keyed.core_hours), 0), 6) desc, pool, acct_group, owner;

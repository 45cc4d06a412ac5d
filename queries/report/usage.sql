-- One row per user in a group, per group with its subgroups rolled up, and per report and pool.
with facts as (
    select pool, acct_group, owner, cores, gpus, hours, hours_before, share, cpu_seconds,
        request_memory_mb, used_memory_mb, wasted_on, wasted_hours, estimated
    from period_runs
    where share > 0 or hours_before > 0
    union all by name
    select
        pool, acct_group, owner,
        case when finished_at < $until then
            case when status = 'removed' then 'removed' when has_failed(status, exit_code, signal)
                then 'failed' else 'succeeded' end
        when started_at < $until then 'unfinished' end as outcome,
        if(started_at >= $since and started_at < $until, wait_seconds, null) as wait_seconds
    from period_jobs
    where uses_slot and outcome is not null
),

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

pools as (select pool, fsum(cores * hours) as all_core_hours from facts group by pool)

select
    level,
    report,
    pool,
    acct_group,
    owner,
    coalesce(fsum(cores * hours), 0) as core_hours,
    coalesce(fsum(cores * hours_before), 0) as previous_core_hours,
    core_hours / nullif(previous_core_hours, 0) - 1 as change,
    core_hours / nullif(any_value(all_core_hours), 0) as usage_share,
    coalesce(fsum(gpus * hours), 0) as gpu_hours,
    fsum(cpu_seconds * share) filter (share > 0) / 3600 as cpu_hours,
    fsum(cpu_seconds * share) filter (hours > 0) / 3600
        / nullif(fsum(cores * hours) filter (cpu_seconds is not null), 0) as cpu_efficiency,
    fsum(request_memory_mb * hours) filter (used_memory_mb is not null and hours > 0) / 1024
        as memory_asked_gb_hours,
    fsum(used_memory_mb * hours) filter (request_memory_mb is not null and hours > 0) / 1024
        as memory_used_gb_hours,
    coalesce(fsum(cores * wasted_hours) filter (wasted_on is not null), 0) as wasted_core_hours,
    {
        failed: fsum(cores * wasted_hours) filter (wasted_on = 'failed'),
        retried: fsum(cores * wasted_hours) filter (wasted_on = 'retried'),
        evicted: fsum(cores * wasted_hours) filter (wasted_on = 'evicted'),
        held: fsum(cores * wasted_hours) filter (wasted_on = 'held'),
        removed: fsum(cores * wasted_hours) filter (wasted_on = 'removed'),
        removed_by_policy: fsum(cores * wasted_hours) filter (wasted_on = 'removed_by_policy'),
        lost: fsum(cores * wasted_hours) filter (wasted_on = 'lost'),
        shadow_exception: fsum(cores * wasted_hours) filter (wasted_on = 'shadow_exception'),
        unknown: fsum(cores * wasted_hours) filter (wasted_on = 'unknown')
    } as wasted_on,
    count(*) filter (outcome = 'succeeded') as jobs_succeeded,
    count(*) filter (outcome = 'failed') as jobs_failed,
    count(*) filter (outcome = 'removed') as jobs_removed,
    count(*) filter (outcome = 'unfinished') as jobs_unfinished,
    median(wait_seconds) as median_wait_seconds,
    quantile_cont(wait_seconds, 0.95) as p95_wait_seconds,
    coalesce(fsum(cores * hours) filter (estimated), 0) as estimated_core_hours
from keyed
left join pools using (pool)
group by level, report, pool, acct_group, owner
order by core_hours desc, pool, acct_group, owner;

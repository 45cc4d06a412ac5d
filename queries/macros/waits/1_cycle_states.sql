-- One row per cycle: until when its verdicts hold, and how full the pool was.
create or replace macro cycle_states(since, until) as table
with cycles as materialized (
    select
        pool, cycle_id, started_at,
        least(lead(started_at) over logged, seconds_after(started_at, episode_gap_seconds()))
            as holds_until,
        is_full(free_cores, pool_cores, pool_full_share()) as is_full
    from derived_cycles
    where started_at between since and until
    window logged as (partition by pool order by place)
),

-- Without a quota table, only the job logs hint at how busy the pool was.
busy as (
    select pool, time, cores, max(cores) over (partition by pool) as peak
    from (
        select pool, time, sum(sum(change)) over (partition by pool order by time) as cores
        from (
            select
                pool, unnest([started_at, coalesce(ended_at, slot_taken_at, the_end())]) as time,
                unnest([cores, -cores]) as change
            from derived_runs
            semi join (from cycles where is_full is null) using (pool)
            where started_at <= until and coalesce(ended_at >= since, true)
                and is_believed(by_admin_logs)
        )
        group by pool, time
    )
)

select
    cycles.*,
    coalesce(cores >= (1 - 2 * pool_full_share()) * peak, false) and is_full is null as seems_full,
    held_mb is not null as is_memory_full
from cycles
asof left join busy on cycles.pool = busy.pool and started_at >= time
left join memory_full_cycles using (cycle_id);

-- One row per group and cycle in which none of the group's jobs could start, whatever they asked.
create or replace macro group_bars(since, until) as table
select
    pool, cycle_id, acct_group,
    case
        when stated_cause in ('no_quota', 'capped') and own_demand_cores > own_used_cores
            and coalesce(limit_cores, 0) - own_used_cores < 1 then 'group_limit'
        when is_full(free_cores, pool_cores, full_below) then 'pool_full'
        when own_demand_cores > own_used_cores
            and coalesce(limit_cores, quota_cores) - used_cores < 1
            then 'group_limit'
    end as bar,
    case
        when bar = 'pool_full' then 'the pool had no free cores'
        when stated_cause = 'no_quota' then 'the group has no quota'
        when stated_cause = 'capped' then 'a cap held the group back'
        else 'the group was at its limit'
    end as bar_detail
from derived_group_cycles, (select pool_full_share() as full_below)
where started_at between since and until and bar is not null;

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
unsized as materialized (select pool, started_at from cycles where is_full is null),

changes as (
    select
        pool, unnest([started_at, coalesce(ended_at, slot_taken_at, the_end())]) as time,
        unnest([cores, -cores]) as change
    from sound_runs semi join unsized using (pool)
    where started_at <= seconds_after(until, 86400)
        and coalesce(ended_at >= week_before(since), started_at is not null)
    union all
    select pool, started_at, 0 from unsized
),

levels as materialized (
    select
        pool, time, sum(sum(change)) over (partition by pool order by time) as cores,
        -sum(least(change, 0)) as freed
    from changes
    group by pool, time
),

peaks as (
    select
        pool, day_number(time) as day,
        max(max(cores)) over (partition by pool order by day range 7 preceding) as peak
    from levels
    group by pool, day
),

-- The negotiator learns some seconds late that a slot is free.
busy as (
    select
        levels.pool, time as started_at,
        peak > 0 and max(cores + freed) over recent >= (1 - 2 * pool_full_share()) * peak
            as was_busy
    from levels
    join peaks on levels.pool = peaks.pool and day_number(time) = day
    window recent as (partition by levels.pool order by second_of(time) range 15 preceding)
)

select
    cycles.*,
    coalesce(was_busy, false) and is_full is null as seems_full,
    held_mb is not null as is_memory_full
from cycles
left join busy using (pool, started_at)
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
    end as bar_detail,
    (own_demand_cores > own_used_cores) is not false as has_demand
from derived_group_cycles, (select pool_full_share() as full_below)
where started_at between since and until and bar is not null;

-- One row per cycle: the most that runs held while its word holds, and the most that they held from
-- a day before its hour to an hour after it.
with changes as (
    select pool, time, sign, cores, memory_mb, gpus, is_on_dynamic_slot from run_changes
    union all by name
    select pool, started_at as time from due_cycles
    union all by name
    -- What was held when that day began counts too.
    select distinct pool, hour_start(hour_of(started_at) - 24) as time, 0 as sign from due_cycles
),

levels as materialized (
    select
        pool, time,
        coalesce(sum(sum(sign * cores)) over so_far, 0) as cores,
        coalesce(sum(sum(sign * memory_mb)) over so_far, 0) as memory_mb,
        coalesce(sum(sum(sign * gpus)) over so_far, 0) as gpus,
        coalesce(sum(sum(sign) filter (is_on_dynamic_slot is not false)) over so_far, 0)
            as dynamic_slots,
        max(max(if(sign is null, time, null))) over so_far as started_at
    from changes
    group by pool, time
    window so_far as (partition by pool order by time rows unbounded preceding)
),

peaks as (
    select
        pool, hour_of(time) as hour,
        [max(max(cores)) over day, max(max(memory_mb)) over day, max(max(gpus)) over day] as peak
    from levels
    group by pool, hour
    window day as (partition by pool order by hour range between 24 preceding and 1 following)
)

select
    cycle.pool, epoch(cycle.started_at) as started_at, epoch(holds_until) as holds_until, is_full,
    is_unclaimed, peak, [max(cores), max(memory_mb), max(gpus)] as held,
    max(dynamic_slots) = 0 as is_on_static_slots,
    epoch(arg_min(time, (-cores, time))) as busiest_at
from due_cycles as cycle
join levels using (pool, started_at)
join peaks on cycle.pool = peaks.pool and hour_of(cycle.started_at) = hour
where time < holds_until
group by all
order by started_at;

-- The runs in the pool itself on the days of the two times, the day before and the day after.
create or replace macro runs_around(since, until) as table
select
    *, greatest(started_at, day_start(since, -1)) as held_from,
    coalesce(ended_at, slot_taken_at, the_end()) as held_until
from sound_runs
where started_at < day_start(until, 2) and (ended_at >= day_start(since, -1) or ended_at is null)
    and held_until >= day_start(since, -1) and coalesce(remote_pool, '') = '';

-- One row per row of the table `cycles`: the most that runs held while its word holds, and the most
-- that they held that day or the one before. No log gives a pool's GPUs or memory, but it has at
-- least that much. Days are UTC's, so that no answer depends on the period that is asked for.
create or replace macro cycle_loads(cycles, since, until) as table
with changes as (
    select
        pool, unnest([held_from, held_until]) as time, unnest([1, -1]) as sign,
        cores, gpus, memory_mb, is_on_dynamic_slot
    from runs_around(since, until)
    where pool in (select pool from query_table(cycles) where is_full is not true)
    union all by name
    select pool, started_at as time from query_table(cycles)
    union all by name
    -- What was held at midnight counts for the day that begins then.
    select distinct pool, day_start(started_at, -1) as time, 0 as sign from query_table(cycles)
),

levels as materialized (
    select
        pool, time,
        coalesce(sum(sum(sign * cores)) over so_far, 0) as cores,
        coalesce(sum(sum(sign * gpus)) over so_far, 0) as gpus,
        coalesce(sum(sum(sign * memory_mb)) over so_far, 0) as memory_mb,
        coalesce(sum(sum(sign) filter (is_on_dynamic_slot is not false)) over so_far, 0)
            as dynamic_slots,
        max(max(if(sign is null, time, null))) over so_far as started_at
    from changes
    where isfinite(time)
    group by pool, time
    window so_far as (partition by pool order by time rows unbounded preceding)
),

peaks as (
    select
        pool, day_start(time, 0) as day,
        max(max(cores)) over two_days as peak_cores,
        max(max(gpus)) over two_days as peak_gpus,
        max(max(memory_mb)) over two_days as peak_memory_mb
    from levels
    group by pool, day
    window two_days as (partition by pool order by epoch(day) range 86400 preceding)
),

busiest as (
    select
        cycle.*, max(cores) as cores, max(gpus) as gpus, max(memory_mb) as memory_mb,
        max(dynamic_slots) = 0 as is_on_static_slots, arg_min(time, (-cores, time)) as busiest_at
    from query_table(cycles) as cycle join levels using (pool, started_at)
    where time < holds_until
    group by all
)

select busiest.*, peak_cores, peak_gpus, peak_memory_mb
from busiest join peaks on busiest.pool = peaks.pool and day_start(started_at, 0) = day;

-- A static slot, or the partitionable slot that a dynamic one is part of.
create or replace macro whole_slot(pool, startd, slot)
    as hash(pool, startd, regexp_replace(split_part(slot, '@', 1), '(\d)_\d+$', '\1'));

-- One row per row of the table `loads` for which StartLogs give the size of every slot in use, with
-- what was free on each. A slot that ran nothing that day or the one before may be drained or
-- reserved, and is left out.
create or replace macro cycle_rooms(loads, since, until) as table
with sizes as materialized (
    select
        pool, whole_slot(pool, daemon_at(startd_address), slot) as whole, time as made_at,
        {cores: cores, memory_mb: memory_mb, gpus: gpus} as size
    from derived_daemon_lines where kind = 'slot_made'
),

changes as (
    select
        whole_slot(pool, address, slot) as whole, unnest([held_from, held_until]) as time,
        unnest([1, -1]) as sign, cores, gpus, memory_mb
    from runs_around(since, until)
    where pool in (select pool from sizes) and whole in (select whole from sizes)
),

levels as (
    select
        whole, time, sum(sum(sign * cores)) over so_far as used_cores,
        coalesce(sum(sum(sign * gpus)) over so_far, 0) as used_gpus,
        sum(sum(sign * memory_mb)) over so_far as used_mb
    from changes
    group by whole, time
    window so_far as (partition by whole order by time rows unbounded preceding)
),

slots as (
    select
        load.pool, started_at, load.cores as busy_cores, size, count(*) as slots,
        sum(used_cores) as used, {
            cores: size.cores - used_cores, memory_mb: size.memory_mb - used_mb,
            gpus: size.gpus - used_gpus
        } as free
    from (
        from query_table(loads) join (select distinct pool, whole from sizes) using (pool)
        where is_full is not true
    ) as load
    asof join sizes on load.whole = sizes.whole and busiest_at >= made_at
    asof join levels on load.whole = levels.whole and busiest_at >= time
    where used_cores > 0 or time >= day_start(started_at, -1)
    group by all
)

select pool, started_at, list({size: size, free: free, slots: slots}) as rooms
from slots
group by pool, started_at, busy_cores
having abs(sum(used) - busy_cores) < 0.01;

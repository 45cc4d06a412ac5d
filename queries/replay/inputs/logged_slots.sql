-- One row per slot that had a run and that no census saw. Without its StartLog, its size is the
-- most that it held at once.
with held as (
    select
        machine, if(slot is null, true, is_on_dynamic_slot) as is_partitionable,
        if(is_partitionable, machine, slot) as name, whole_slot(address, slot) as whole, cores,
        gpus,
        coalesce(if(is_partitionable, request_memory_mb, null), memory_mb, 0) as memory_mb,
        unnest([started_at, counted_until]) as time, unnest([1, -1]) as sign
    from run_details
    where pool = $pool and counted_until > $since and started_at < $until and wall_seconds > 0
        and coalesce(remote_pool, '') = '' and machine is not null
        and machine not in (select machine from replay_census where kind = 'slot_seen')
),

loads as (
    select
        name, machine, is_partitionable, time, any_value(whole) as whole,
        sum(sum(sign * cores)) over so_far as cores, sum(sum(sign * gpus)) over so_far as gpus,
        sum(sum(sign * ceil(memory_mb / 128) * 128)) over so_far as memory_mb,
        max({cores: cores, memory_mb: memory_mb, gpus: gpus}) as largest
    from held
    group by name, machine, is_partitionable, time
    window so_far as (partition by name, is_partitionable order by time rows unbounded preceding)
),

peaks as (
    select
        name, machine, is_partitionable, any_value(whole) as whole,
        epoch(min(time)) as first_at, epoch(max(time)) as last_at,
        if(
            is_partitionable, {cores: max(cores), memory_mb: max(memory_mb), gpus: max(gpus)},
            max(largest)
        ) as peak
    from loads
    group by name, machine, is_partitionable
),

made as (
    select
        whole_slot(daemon_at(startd_address), slot) as whole,
        arg_max({cores: cores, memory_mb: memory_mb, gpus: coalesce(gpus, 0)}, time) as made
    from derived_daemon_lines
    where pool = $pool and kind = 'slot_made' and cores is not null and memory_mb is not null
        and time < $until
    group by all
)

select
    name, machine, is_partitionable, first_at, last_at, made is not null as is_measured,
    greatest(made.cores, peak.cores) as cores, greatest(made.gpus, peak.gpus) as gpus,
    -- Machines with as many cores are taken to have as much memory.
    coalesce(made.memory_mb, max(peak.memory_mb) over (partition by peak.cores)) as memory_mb
from peaks left join made using (whole)
order by machine, name;

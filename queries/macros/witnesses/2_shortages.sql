-- What a request lacked in a cycle: 'cores', 'memory', 'gpus', 'one machine' or 'size'. It is
-- 'nothing' if the pool had room for it, and NULL if the logs cannot tell.

create or replace macro holds(have, cpus, memory_mb, gpus)
    as have.cores >= cpus and have.memory_mb >= memory_mb and have.gpus >= gpus;

-- By the `rooms` of cycle_rooms whose slots are large enough.
create or replace macro lacking_on_slots(rooms, cpus, memory_mb, gpus) as case
    when len(rooms) = 0 then 'size'
    when list_bool_and([holds(r.free, cpus, memory_mb, gpus) for r in rooms]) then 'nothing'
    -- The slots with room may be reserved, and those that would take it full.
    when list_bool_or([holds(r.free, cpus, memory_mb, gpus) for r in rooms]) then null
    when list_bool_or([holds(r.free, cpus, 0, gpus) for r in rooms]) then 'memory'
    when list_bool_or([holds(r.free, cpus, 0, 0) for r in rooms]) then 'gpus'
    when cpus > 1 and list_sum([r.free.cores * r.slots for r in rooms]) >= cpus then 'one machine'
    else 'cores'
end;

-- By a row of cycle_loads. `fits` says that some machine is known to take the request.
create or replace macro lacking_in_pool(load, cpus, memory_mb, gpus, fits, share) as case
    when load.is_unclaimed then 'nothing'
    when load.peak_cores = 0 then if(load.is_full is false and cpus <= 1, 'nothing', null)
    when gpus > 0 and load.gpus > 0 and load.gpus + gpus > load.peak_gpus then 'gpus'
    when is_full(load.peak_cores - load.cores, load.peak_cores, share) then if(
        fits and load.is_full is null and (
            load.is_on_static_slots
            or load.memory_mb + memory_mb < (1 - share) * load.peak_memory_mb
        ),
        'cores', null
    )
    when not load.is_on_static_slots and load.memory_mb > 0
        and load.memory_mb + if(fits, memory_mb, 0) >= (1 - share) * load.peak_memory_mb
        then if(fits and load.cores + cpus <= load.peak_cores, 'memory', null)
    -- Free cores may lie on many machines, and be of no use to a job that needs several.
    when cpus <= 1 or load.cores = 0 then 'nothing'
end;

select
    rowid as verdict, pool, epoch(first_cycle_at) as first_cycle_at,
    epoch(last_cycle_at) as last_cycle_at, witness, held_by,
    [coalesce(request_cpus, 1), coalesce(request_memory_mb, 0), coalesce(request_gpus, 0)]
        as request,
    fits, was_refused_with_room, full_share
from due_verdicts, (select pool_full_share() as full_share);

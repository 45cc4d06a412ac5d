select since, until, cores, memory_mb, gpus, state, start
from machines
where machine = $name and pool = $pool and since < $until and coalesce(until > $since, true)
order by since desc;

-- A gap whose end is unknown counts in the period in which it began.
select pool, schedd, source, epoch(started_at) as started, epoch(ended_at) as ended, reason
from derived_gaps
where coalesce(started_at < $until, true) and coalesce(ended_at, started_at, $since) >= $since
    and coalesce(pool = $pool, true)
order by started_at, source;

select count(*) as waits
from derived_waits
where started_at < $until and (ended_at >= $since or ended_at is null) and is_asked_for(pool, owner);

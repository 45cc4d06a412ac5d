select pool, schedd, hold_code, count(*) as jobs
from derived_waits
where state = 'held' and is_believed(by_admin_logs) and started_at <= to_timestamp($at)
    and (ended_at > to_timestamp($at) or ended_at is null)
group by all;

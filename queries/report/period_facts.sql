-- One row: how far the logs reach into the period.
select
    coalesce(min(greatest(first_at, period().since)), period().since) as known_since,
    least(period().until, period().last_at) as known_until,
    (period().until <= period().last_at) is true as is_past,
    count(*) > 0 as has_data
from derived_log_spans
where last_at >= period().since and first_at < period().until
    and pool = coalesce(period().pool, pool);

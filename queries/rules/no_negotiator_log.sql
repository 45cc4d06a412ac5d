select distinct pool, pool as subject, null as evidence
from derived_log_spans
anti join (from derived_landmarks where kind = 'cycle_finished' and time between $since and $until)
    using (pool)
where family in ('jobs', 'history') and first_at <= $until and last_at >= $since
order by pool;

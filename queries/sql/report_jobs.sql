-- The jobs that were in the queue during the period.
create temp table period_jobs as
from jobs
where coalesce(finished_at >= $since, true) and coalesce(submitted_at < $until, true)
    and pool = coalesce($pool, pool);

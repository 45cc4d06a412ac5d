-- The jobs that were in the queue during the period. One whose id was used again has left it.
create temp table period_jobs as
select
    pool, schedd, cluster_id, proc_id, job_id, owner, acct_group, submitter, submitted_at,
    started_at, finished_at, status, exit_code, signal, remove_reason, wait_seconds, uses_slot
from job_details
where coalesce(finished_at, if(is_superseded, last_known_at, the_end())) >= $since
    and (finished_at >= $since or finished_at is null)
    and coalesce(submitted_at < $until, true) and pool = coalesce($pool, pool);

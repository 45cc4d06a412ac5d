with unmatched as materialized (
    from blockers
    where cause = 'no_match' and about = 'cluster' and until >= $since and since <= $until
),

rejections as materialized (
    select line.*, hash(pool, coalesce(job_schedd, schedd_address), cluster_id, proc_id) as request
    from request_lines as line
    semi join unmatched
        on (line.pool, line.cluster_id, line.proc_id)
            = (unmatched.pool, unmatched.cluster_id, unmatched.proc_id)
        and job_schedd is not distinct from unmatched.schedd
        and without_domain(line.submitter) = unmatched.submitter
        and time >= unmatched.since and time < unmatched.until
    where kind = 'rejection' and time between $since and $until
),

requests as (
    select
        pool, job_schedd, cluster_id, proc_id, submitter, min(acct_group) as acct_group,
        count(distinct cycle_id) as cycles, min(time) as first_at,
        [min(request_line(e)), max(request_line(e))] as evidence
    from rejections as e
    group by request, pool, job_schedd, cluster_id, proc_id, submitter
    having cycles >= 3
),

queues as (
    select pool, count(distinct coalesce(job_schedd, schedd_address)) > 1 as has_other_schedds
    from request_lines where time between $since and $until group by pool
)

select
    *, cluster_id || '.' || proc_id as subject, time_text(first_at) as since,
    coalesce(
        (
            select min(owner) from period_jobs as job
            where (job.pool, job.cluster_id, job.proc_id) = (own.pool, own.cluster_id, own.proc_id)
                and job.schedd = coalesce(job_schedd, job.schedd) and job.owner in own.submitter
        ),
        login_in(submitter, acct_group)
    ) as owner
from requests as own
join queues using (pool)
order by cycles desc, cluster_id, proc_id, job_schedd;

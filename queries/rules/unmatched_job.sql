with unmatched as materialized (
    from blockers
    where cause = 'no_match' and about = 'cluster' and witness != 'census' and proc_id >= 0
        and until >= $since and since <= $until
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

-- What the census has proven needs no rejections. A cluster is named by its first job.
proofs as (
    select
        pool, schedd as job_schedd, cluster_id, coalesce(blocker.proc_id, 0) as proc_id,
        min(submitter) as submitter, min(acct_group) as acct_group, min(since) as first_at,
        arg_max(detail, since) as proof, [max(line(
            {time: since, source: source, source_offset: source_offset}, 'census: ' || detail
        ))] as evidence
    from blockers as blocker
    where cause = 'no_match' and witness = 'census' and proven and until >= $since and since <= $until
    group by pool, schedd, cluster_id, blocker.proc_id
    having sum(epoch(until) - epoch(since)) >= 60
    qualify row_number() over (partition by pool, schedd, cluster_id order by blocker.proc_id) = 1
),

found as (
    from proofs
    union all by name
    from requests anti join proofs using (pool, job_schedd, cluster_id)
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
from found as own
left join queues using (pool)
order by cycles desc nulls first, cluster_id, proc_id, job_schedd;

select 1 from blockers where cause = 'no_match' and until >= $since limit 1;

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
        count(distinct cycle_id) as cycles, min(time) as first_at, max(time) as last_at,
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
        max(until) as last_at,
        arg_max(detail, since) as proof, [max(line(
            {time: since, source: source, source_offset: source_offset}, 'census: ' || detail
        ))] as evidence
    from blockers as blocker
    where cause = 'no_match' and witness = 'census' and proven and until >= $since
        and since <= $until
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
    own.* replace (least(last_at, finished_at) as last_at), has_other_schedds,
    own.cluster_id || '.' || own.proc_id as subject, time_text(first_at) as since,
    (epoch(least(last_at, finished_at, $until)) - epoch(first_at)) / 3600 as cost,
    first_at as changed_at, coalesce(job.owner, login_in(own.submitter, own.acct_group)) as owner,
    coalesce(finished_at >= $until, true) and is_recent(last_at, episode_gap_seconds())
        as is_ongoing
from found as own
left join queues using (pool)
left join (from job_details semi join few('found') using (pool, cluster_id, proc_id)) as job
    on (job.pool, job.cluster_id, job.proc_id) = (own.pool, own.cluster_id, own.proc_id)
    and job.schedd = coalesce(job_schedd, job.schedd) and coalesce(job.owner in own.submitter, true)
    and began_at <= last_at and coalesce(finished_at >= first_at, true)
-- A job that has run since did match.
where not exists (
    from derived_runs as run
    where run.cluster_id = own.cluster_id and run.job_id = job.job_id and run.started_at >= first_at
)
qualify row_number() over (
    partition by own.pool, job_schedd, own.cluster_id, own.proc_id, own.submitter order by began_at
) = 1
order by cycles desc nulls first, own.cluster_id, own.proc_id, job_schedd;

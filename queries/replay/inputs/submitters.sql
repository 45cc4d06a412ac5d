-- One row per submitter. Without a census before the period, its recent use comes from its runs,
-- with HTCondor's default half-life of a day.
with from_runs as (
    select coalesce(submitter, job.owner) as submitter, sum(cores * (
        0.5 ** (greatest(0, epoch($since) - epoch(counted_until)) / 86400)
        - 0.5 ** ((epoch($since) - epoch(run.started_at)) / 86400)
    )) as recent_use
    from run_details as run join job_details as job using (job_id)
    where run.pool = $pool and counted_until > $since - interval 14 days and run.started_at < $since
    group by all
),

from_census as (
    select
        submitter, arg_max(factor, since) as factor, arg_max_null(ceiling, since) as ceiling,
        arg_max(priority / factor, since) filter (since <= $since) as recent_use,
        count(distinct factor) > 1 as has_changed
    from derived_priorities
    where pool = $pool and factor > 0 and last_seen >= $since - interval 1 hour and since < $until
    group by submitter
)

select
    submitter, factor, ceiling, has_changed,
    coalesce(from_census.recent_use, from_runs.recent_use, 0) as recent_use
from (select distinct submitter from replay_jobs)
left join from_runs using (submitter)
left join from_census using (submitter)
order by submitter;

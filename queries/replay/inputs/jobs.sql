-- One row per job of the replay. One that no census saw borrows the ad of its nearest like.
with seen as (
    select job, arg_max(digest, (last_seen, digest)) as own_digest
    from replay_jobs
    join (
        select said.* replace (coalesce(stored.schedd, said.schedd) as schedd)
        from (select * exclude (name, machine) from replay_census where kind = 'jobs_seen') as said
        left join (select own_name, schedd from derived_schedd_names where pool = $pool) as stored
            on own_name = said.schedd
    ) as alike on replay_jobs.schedd = alike.schedd and replay_jobs.cluster_id = alike.cluster_id
        and replay_jobs.proc_id between alike.proc_id and last_proc_id
    group by job
),

refusals as (
    select
        cluster_id, submitter, bool_or(cause in ('no_match', 'claim_refused')) as was_unmatched,
        min(blocked_by) filter (cause = 'concurrency_limit') as logged_limits
    from blockers
    where pool = $pool and about = 'cluster' and until >= $since and since < $until
    group by all
)

select
    job, submitter, owner, acct_group, came_at, started_at, ended_at,
    seconds, leaves_at, machine, cores, memory_mb, gpus, real_cores, wait_seconds, is_unfinished,
    coalesce(
        own_digest,
        min(own_digest) over (partition by schedd, cluster_id, cores, memory_mb, gpus),
        min(own_digest) over (partition by submitter, cores, memory_mb, gpus)
    ) as digest,
    min(own_digest) over (partition by schedd, cluster_id) is not null as is_in_census,
    was_unmatched is true and count(started_at) over (partition by schedd, cluster_id) = 0
        as fits_nowhere,
    logged_limits
from replay_jobs
left join seen using (job)
left join refusals using (cluster_id, submitter)
order by job;

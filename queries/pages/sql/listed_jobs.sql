-- One row per job of a user or a cluster, as it stands now, with the reason for that.
create temp table listed_jobs as
with waiting as (
    -- Causes are found only up to the period's end, so an earlier period does not know today's.
    select job_id, cause, detail
    from story_waits
    where ended_at is null and cause != 'held' and $is_current
    union all
    select job_id, state, detail
    from derived_waits
    where ended_at is null and state = 'held' and is_believed(by_admin_logs)
),

listed as (
    select *, job_state(job_details) as state
    from job_details
    where pool = $pool and schedd = coalesce($schedd, schedd) and is_seen(owner, acct_group)
        and ($owner is null or owner = $owner) and cluster_id = coalesce($cluster, cluster_id)
        and coalesce(finished_at >= $since, true) and coalesce(submitted_at < $until, true)
)

select
    pool, schedd, cluster_id, proc_id, owner, acct_group, submitted_at, finished_at, wait_seconds,
    state, cause,
    case state
        when 'failed' then result_text(exit_code, signal)
        when 'removed' then remove_reason
        when 'held' then detail
    end as detail
from listed left join waiting using (job_id);

-- The job ids of the clusters in story_clusters, or only those with $proc.
create temp table job_scope as
select job_key(pool, schedd, cluster_id, proc_id) as job_key, cluster_id,
    min(time) as first_at, max(time) as last_at
from (
    select pool, schedd, cluster_id, proc_id, time from stored_jobs
    union all
    select pool, schedd, cluster_id, proc_id, unnest([to_timestamp(queued), time])
    from stored_history
    union all
    select pool, null, cluster_id, proc_id, time
    from stored_negotiator where kind in ('match', 'rejection')
)
semi join story_clusters using (cluster_id)
where proc_id = coalesce($proc, proc_id) and cluster_id > 0
group by all;

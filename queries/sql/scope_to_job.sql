-- One job id, wherever it is used.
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
where cluster_id = $cluster and proc_id = $proc and cluster_id > 0
group by all;

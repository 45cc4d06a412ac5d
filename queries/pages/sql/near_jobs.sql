select 'job' as kind, cluster_id || '.' || proc_id as name, pool, schedd, owner
from (
    select pool, schedd, cluster_id, proc_id, owner
    from job_details
    where is_seen(owner, acct_group)
    order by abs(cluster_id - $cluster), abs(proc_id - coalesce($proc, 0)), cluster_id, proc_id
    limit 5
);

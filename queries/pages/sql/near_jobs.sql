select 'job' as kind, cluster_id || '.' || proc_id as name, pool, schedd, owner,
    epoch(last_known_at) as last_at
from job_details
where is_seen(owner, acct_group)
order by abs(cluster_id::double - $cluster), abs(proc_id::double - coalesce($proc, 0)), cluster_id
limit 5;

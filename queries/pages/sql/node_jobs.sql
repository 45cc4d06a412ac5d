-- The latest jobs that the viewer sees of DAG nodes of that name.
select 'job' as kind, cluster_id || '.' || proc_id as name, pool, schedd, owner
from job_details
where dag_node = $name and is_seen(owner, acct_group)
order by last_known_at desc, cluster_id, proc_id
limit 100;

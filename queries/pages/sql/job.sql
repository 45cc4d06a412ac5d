select
    job_id, owner, acct_group, submitted_at, started_at, finished_at, dag_node, universe,
    job_state(jobs) as state,
    bool_or(proc_id != $proc) over () as has_siblings
from jobs
where (pool, schedd) = ($pool, $schedd) and cluster_id = $cluster and is_seen(owner, acct_group)
qualify proc_id = $proc;

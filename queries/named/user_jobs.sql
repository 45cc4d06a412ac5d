-- What became of one user's jobs?
select schedd, cluster_id, proc_id, acct_group, submitted_at, finished_at, status, exit_code, signal
from jobs
where owner = coalesce($owner, owner)
    and coalesce(finished_at >= $since::timestamptz, true)
        and coalesce(submitted_at < $until::timestamptz, true)
order by submitted_at desc, cluster_id, proc_id
limit $limit

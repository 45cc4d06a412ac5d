-- Which jobs waited longest to start?
select pool, schedd, cluster_id, proc_id, owner, acct_group, submitted_at, wait_seconds
from jobs
where uses_slot and wait_seconds is not null
    and started_at >= time_or($since, the_beginning()) and started_at < time_or($until, the_end())
order by wait_seconds desc, cluster_id, proc_id
limit $limit

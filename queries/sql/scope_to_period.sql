-- The job ids that may have been in the queue between $before and $until.
create temp table job_scope as
select job_key(pool, schedd, cluster_id, proc_id) as job_key, cluster_id,
    min(time) as first_at, max(time) as last_at
from (
    select pool, schedd, cluster_id, proc_id, time, code from trusted_jobs where code != 28
    union all
    select pool, schedd, cluster_id, proc_id, unnest([to_timestamp(queued), time]), unnest([0, 5])
    from stored_history
)
group by all
having (
    last_at >= $before
    or max(if(code in (5, 9), time, the_beginning()))
        <= max(if(code in (0, 1, 14), time, the_beginning()))
)
-- Without its submission, a job may have begun before its first event.
and (first_at < $until or first_at < min(if(code = 0, time, the_end())));

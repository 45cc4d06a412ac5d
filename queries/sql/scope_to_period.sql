-- The job ids that may have been in the queue between $before and $until.
create temp table job_scope as
select job_key(pool, schedd, cluster_id, proc_id) as job_key, cluster_id,
    min(time) as first_at, max(time) as last_at
from (
    select pool, schedd, cluster_id, proc_id, time, code from trusted_jobs where code != 28
    union all
    select pool, schedd, cluster_id, proc_id, unnest([to_timestamp(queued), time]), null
    from stored_history
)
group by all
having (
    last_at >= $before
    -- History may tell of an earlier job with that id, so only an event shows that this one ended.
    or max(if(code in (5, 9), time, the_beginning()))
        <= max(
            case when code in (0, 1, 14) then time when code is not null then the_beginning() end
        )
)
-- Without its submission, a job may have begun before its first event.
and (first_at < $until or first_at < min(if(coalesce(code, 0) = 0, time, the_end())));

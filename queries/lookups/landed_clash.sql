-- Two schedds' ads that have one id, because they were given one name. Only one could be stored.
with ads as (
    select id::uuid as id, schedd, cluster_id, proc_id, global_job_id, source
    from (from changed_events union all by name (from raw_history limit 0))
    union all
    select id, schedd, cluster_id, proc_id, global_job_id, source
    from raw_history where time between $since and $until
)

select
    schedd, cluster_id, proc_id, min(schedd_in(global_job_id)) as one,
    max(schedd_in(global_job_id)) as other
from ads
group by id, schedd, cluster_id, proc_id
having one != other
order by all
limit 1;

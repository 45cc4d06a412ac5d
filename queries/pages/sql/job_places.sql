-- One row per schedd at which the viewer sees a job with that id. A cluster of one job stands for
-- that job.
with logged as materialized (
    select
        pool, schedd, proc_id, owner, last_known_at as time, is_seen(owner, acct_group) as is_seen
    from job_details
    where cluster_id = $cluster and proc_id = coalesce($proc, proc_id)
),

-- A central manager alone knows a job only by its requests.
negotiated as (
    select pool, coalesce(job_schedd, schedd), proc_id, null, time, is_seen(null, null)
    from request_lines
    anti join logged using (pool)
    where cluster_id = $cluster and proc_id = coalesce($proc, 0)
)

select
    'job' as kind, pool, schedd, $cluster as cluster_id,
    if(count(distinct proc_id) = 1, min(proc_id), null) as proc_id,
    concat_ws('.', $cluster, if(count(distinct proc_id) = 1, min(proc_id), null)) as name,
    arg_max(owner, time) filter (is_seen) as owner,
    bool_and(is_seen) as is_wholly_seen
from (from logged union all from negotiated)
group by pool, schedd
having bool_or(is_seen)
order by pool, schedd;

-- The nearest by number.
with ids as (
    select cluster_id, proc_id from derived_jobs
    union all
    select cluster_id, proc_id from derived_requests where proc_id >= 0
),

-- A request is there once for each cycle, so more are taken than are shown.
nearest as (
    select
        *, abs(cluster_id::double - coalesce(cluster_in($name), 0)) as distance,
        proc_id is distinct from proc_in($name) as is_another
    from ids
    order by distance, is_another, cluster_id, proc_id
    limit 5000
)

select cluster_id || '.' || proc_id as name
from (select distinct * from nearest)
order by distance, is_another, cluster_id, proc_id
limit 50;

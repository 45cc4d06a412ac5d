select count(distinct proc_id) as count, min(proc_id) as first
from derived_jobs
where cluster_id = $cluster and pool = coalesce($pool, pool) and schedd = coalesce($schedd, schedd);

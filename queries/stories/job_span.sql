select
    coalesce(min(submitted_at), min(began_at), now()) as since,
    if(bool_and(finished_at is not null), max(finished_at), '9999-01-01') as until
from derived_jobs
where cluster_id = $cluster and coalesce(proc_id = $proc, true)
    and pool = coalesce($pool, pool) and schedd = coalesce($schedd, schedd);

create or replace macro job_key(pool, schedd, cluster_id, proc_id) as
    hash(pool, schedd, cluster_id, proc_id);

create or replace view trusted_jobs as
from stored_jobs where origin = 'event_log' or not admin_logs_only();

-- What `jobs` and `runs` are made from. A session can put temporary views of these names in their
-- place, with the rows of some job ids only. That changes no row that remains.
create or replace view scoped_jobs as from trusted_jobs;
create or replace view scoped_history as from stored_history;

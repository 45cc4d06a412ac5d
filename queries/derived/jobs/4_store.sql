insert into derived_jobs by name select * exclude (job) from job_rows;

insert into derived_job_spans by name
select span.* exclude (id_number), pool, schedd, cluster_id, proc_id
from folded_spans as span join due_jobs using (id_number);

insert into derived_job_steps by name
select step.* exclude (job), pool, schedd, cluster_id, proc_id, by_admin_logs, job_id, owner
from folded_steps as step join job_rows using (job);

insert into derived_runs by name
select
    run.* exclude (job), pool, schedd, cluster_id, proc_id, by_admin_logs, job_id, owner,
    acct_group, began_at, last_known_at, regexp_matches(slot, '^[^@]*\d_\d+@') as is_on_dynamic_slot
from folded_runs as run join job_rows using (job);

insert into derived_waits by name
select
    wait.* exclude (job), pool, schedd, cluster_id, proc_id, by_admin_logs, job_id, owner,
    acct_group, submitter, began_at, last_known_at, request_cpus, request_memory_mb, request_gpus
from folded_waits as wait join job_rows using (job);

select 1 from folded_disbelieved limit 1;

insert into derived_disbelieved by name
select doubt.* exclude (id_number), pool, schedd, cluster_id, proc_id
from folded_disbelieved as doubt join due_jobs using (id_number);

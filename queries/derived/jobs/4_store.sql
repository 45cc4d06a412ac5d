insert into derived_jobs by name select * exclude (job) from job_rows order by last_known_at;

insert into derived_job_spans
select
    pool, schedd, cluster_id, proc_id, to_timestamp(span.first_at), to_timestamp(span.last_at),
    has_unconfirmed_events
from folded_spans as span join due_jobs using (id_number)
order by span.last_at;

insert into derived_job_steps by name
select
    pool, schedd, cluster_id, proc_id, by_admin_logs, job_rows.owner, job_id,
    to_timestamp(step.time) as time, code, name, e.dag_node, slot, execute_host, e.exit_code,
    e.signal, reason, reason_code, e.source, e.source_offset
from folded_steps as step
join job_copies as e on e.rowid = copy
join job_rows using (job)
-- A job's steps side by side compress better.
order by last_known_at, job, step.time;

insert into derived_runs by name
select
    pool, schedd, cluster_id, proc_id, by_admin_logs, job_id, owner, acct_group, began_at,
    last_known_at, regexp_matches(slot, '^[^@]*\d_\d+@') as is_on_dynamic_slot,
    run.* exclude (job) replace (
        to_timestamp(run.started_at) as started_at, to_timestamp(ended_at) as ended_at,
        to_timestamp(last_sign_at) as last_sign_at, to_timestamp(silent_since) as silent_since,
        to_timestamp(suspended_since) as suspended_since,
        coalesce(suspended_seconds, 0) as suspended_seconds
    )
from folded_runs as run join job_rows using (job)
order by last_known_at;

insert into derived_waits by name
select
    pool, schedd, cluster_id, proc_id, by_admin_logs, job_id, owner, acct_group, submitter,
    began_at, last_known_at, request_cpus, request_memory_mb, request_gpus,
    wait.* exclude (job) replace (
        to_timestamp(wait.started_at) as started_at, to_timestamp(ended_at) as ended_at
    )
from folded_waits as wait join job_rows using (job)
order by last_known_at;

insert into derived_disbelieved by name
select
    pool, schedd, cluster_id, proc_id, to_timestamp(doubt.time) as time, code, name, doubt.reason,
    file_owner, source, source_offset, submit_host
from folded_disbelieved as doubt
join job_copies as e on e.rowid = copy
join due_jobs using (id_number);

create or replace temp table surplus_copies as
select
    pool, schedd, cluster_id, proc_id, time, code, dag_node, id, origin, source, source_offset,
    zone_error, other_source
from folded_surplus join job_copies as e on e.rowid = copy join due_jobs using (id_number);

-- The end of a POST script is a job event, so script runs depend on which of its copies count.
insert into derived_marks by name
with of_scripts as (
    select *, dag_node as node
    from (
        from surplus_copies
        union all by name
        from derived_surplus_copies semi join due_jobs using (pool, schedd, cluster_id, proc_id)
    )
    where code = ulog_post_script_terminated()
)

from marks_of_scripts('of_scripts');

delete from derived_surplus_copies as old using due_jobs as due where is_same_job_id(old, due);
insert into derived_surplus_copies by name from surplus_copies;

-- One row per event in a job's life, numbered by `step`. Job ids get used again, so `job_id` is
-- the id of the job's first event. `job` stands for the job in the steps that follow.
create or replace temp table steps as
-- Only these few columns are sorted; the others join them at the end.
with dated as materialized (
    select
        row_id, job_key, id, origin_rank(origin) as rank, time, code,
        hash(file_id) as file, source_offset
    from job_copies
    semi join (from due_jobs where proc_id >= 0) using (job_key)
    where is_step(code)
),

events as materialized (
    from dated
    anti join dated as better
        on dated.job_key = better.job_key and dated.id = better.id and better.rank < dated.rank
),

in_several_files as (
    select job_key, time, 0 as written from events group by all having min(file) != max(file)
),

of_factories as (
    select distinct job.job_key, true as has_factory
    from due_jobs as job
    join due_jobs as factory using (pool, schedd, cluster_id)
    join job_copies as event on event.job_key = factory.job_key
    where factory.proc_id = -1 and (origin = 'event_log' or not job.by_admin_logs)
),

numbered as (
    select
        row_id, job_key, id,
        row_number() over life as step,
        case
            -- After a crash of its schedd, a factory may make the same job again.
            when code = ulog_submit() then (
                lag(code) over life = code and (lag(time) over life = time or has_factory)
            ) is not true
            -- A job that starts after it has ended is another, whose submission is missing.
            when opens_run(code) then lag(
                case
                    when leaves_queue(code) then true
                    when opens_run(code) or code = ulog_submit() then false
                end ignore nulls
            ) over life
        end as is_new_job
    from events
    left join in_several_files using (job_key, time)
    left join of_factories using (job_key)
    -- Within a second, the file has the true order. Across files, a run opens before it closes.
    window life as (
        partition by job_key
        order by time, coalesce(written, source_offset), usual_order(code), id
    )
),

assigned as (
    select
        row_id, step,
        last_value(if(is_new_job or step = 1, id, null) ignore nulls)
            over (partition by job_key order by step rows unbounded preceding) as job_id
    from numbered
)

select
    hash(job_key, job_id) as job, job_key, job_id, step, time, code, name, subproc_id, origin,
    file_id, source, source_offset, notes, submit_host, dag_node, execute_host, slot, cores, gpus,
    memory_mb, request_cores, request_memory_mb, used_memory_mb, cpu_seconds, execute_seconds,
    requeued, checkpointed, exit_code, signal, reason, reason_code, transfer_type
from job_copies
join assigned using (row_id);

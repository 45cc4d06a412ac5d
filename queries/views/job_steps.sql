-- One row per event in a job's life, numbered by `step`. Job ids get used again, so `job_id` is
-- the id of the job's first event.
create or replace view job_steps as
with copies as not materialized (
    from scoped_jobs
    -- DAGMan's invented ids, whole clusters and an execute node's own events are no jobs.
    where cluster_id > 0 and proc_id >= 0 and code < 100
        and code not in (8, 16, 28, 34, 35, 36, 37, 38)
),

-- Only these few columns are sorted; the others join them at the end.
dated as materialized (
    select
        id, origin_rank(origin) as rank, hash(pool, schedd) as queue, cluster_id, proc_id, time,
        hash(file_id) as file, source_offset,
        -- An old form of 022 ends the run, as 024 does.
        if(code = 22 and (attributes ->> 'EventDescription') like '%can not%', 24, code) as code
    from copies
    anti join misdated_among('copies') using (id, origin)
),

-- As in job_events, but a join is quicker here than its window.
events as materialized (
    from dated anti join dated as better on dated.id = better.id and better.rank < dated.rank
),

in_several_files as (
    select queue, cluster_id, proc_id, time, 0 as written
    from events
    group by all
    having min(file) != max(file)
),

numbered as (
    select
        id, rank, queue, cluster_id, proc_id, code,
        row_number() over life as step,
        case
            when code = 0 then (lag(code) over life = 0 and lag(time) over life = time) is not true
            -- A job that starts after it has ended is another, whose 000 is missing.
            when code in (1, 14)
                then lag(if(code in (0, 1, 14, 5, 9), code, null) ignore nulls) over life in (5, 9)
        end as is_new_job
    from events
    left join in_several_files using (queue, cluster_id, proc_id, time)
    -- Within a second, the file has the true order. Across files, a run opens before it closes.
    window life as (
        partition by queue, cluster_id, proc_id
        order by
            time,
            coalesce(written, source_offset),
            coalesce(
                list_position([0, 14, 1, 6, 10, 11, 22, 23, 15, 24, 7, 4, 5, 12, 9, 13], code), 2
            ),
            id
    )
),

assigned as (
    select
        id, rank, code, step,
        last_value(if(is_new_job or step = 1, id, null) ignore nulls) over (
            partition by queue, cluster_id, proc_id order by step rows unbounded preceding
        ) as job_id
    from numbered
)

select
    job_id, step, assigned.code, copies.id, time, name, pool, schedd, cluster_id, proc_id,
    subproc_id, submit_host, dag_node, execute_host, slot, cores, gpus, memory_mb, request_cores,
    request_memory_mb, used_memory_mb, execute_seconds, requeued, checkpointed, exit_code, signal,
    reason, reason_code, transfer_type, source, source_offset, file_id,
    run_user_seconds + run_system_seconds as cpu_seconds,
    if(assigned.code = 0, concat_ws(' ', log_notes, user_notes), null) as notes
from copies
join assigned on copies.id = assigned.id and origin_rank(origin) = rank;

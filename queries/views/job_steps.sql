-- One row per event in a job's life, numbered by `step`. Job ids get used again, so `job_id` is
-- the id of the job's first event.
create or replace view job_steps as
with events as (
    -- An old form of 022 ends the run, as 024 does.
    select * replace (
        if(code = 22 and (attributes ->> 'EventDescription') like '%can not%', 24, code) as code
    )
    from job_events
    -- DAGMan's invented ids, whole clusters and an execute node's own events are no jobs.
    where cluster_id > 0 and proc_id >= 0 and code < 100
        and code not in (8, 16, 28, 34, 35, 36, 37, 38)
        and (origin = 'event_log' or not admin_logs_only())
        and is_in_scope(pool, schedd, cluster_id, proc_id)
),

-- Within a second, the file has the true order. Across files, a run opens before it closes.
sequenced as (
    select
        *,
        if(min(file_id) over second = max(file_id) over second, source_offset, 0) as written,
        coalesce(list_position([0, 14, 1, 6, 10, 11, 22, 23, 15, 24, 7, 4, 5, 12, 9, 13], code), 2)
            as usual
    from events
    window second as (partition by pool, schedd, cluster_id, proc_id, time)
),

numbered as (
    select
        *,
        row_number() over life as step,
        case
            when code = 0 then (lag(code) over life, lag(time) over life) is distinct from (0, time)
            -- A job that starts after it has ended is another, whose 000 is missing.
            when code in (1, 14)
                then lag(if(code in (0, 1, 14, 5, 9), code, null) ignore nulls) over life in (5, 9)
        end as is_new_job
    from sequenced
    window life as (
        partition by pool, schedd, cluster_id, proc_id order by time, written, usual, id
    )
)

select
    * exclude (written, usual, is_new_job),
    last_value(if(is_new_job or step = 1, id, null) ignore nulls) over (
        partition by pool, schedd, cluster_id, proc_id order by step rows unbounded preceding
    ) as job_id
from numbered;

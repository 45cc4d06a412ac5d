-- One row per job that history has: the time that its events alone show, beside HTCondor's own
-- books. docs/accounting.md gives the reasons for which the two may differ.
create or replace temp table books as
-- HTCondor counts a shadow's whole life.
with overheads as (
    select job, sum(epoch(ended_at) - epoch(started_at)) as overhead
    from job_waits
    where state in ('starting', 'disconnected')
    group by job
),

compared as (
    select
        job,
        coalesce(seconds, 0) as logged_seconds,
        greatest(wall_seconds, epoch_seconds, if(has_lost_schedd, committed_seconds, null))
            as booked_seconds,
        3 * greatest(runs, shadow_starts, 1) + if(has_lost_run, 15 * runs, 0) as rounding,
        -- A schedd that crashes forgets the time of the runs under way.
        logged_seconds > booked_seconds + rounding and not has_lost_schedd and not has_broken_run
            and not has_lost_run as is_too_much,
        -- A job that restarts from a checkpoint counts a start, and one that fails to start counts
        -- a shadow. Only a run counts both.
        least(starts, shadow_starts) > coalesce(runs, 0) or has_broken_run as lacks_events,
        (lacks_events and booked_seconds > logged_seconds + 2)
            or epoch_seconds > logged_seconds + coalesce(overhead, 0) + rounding
            -- Only of a job's last attempt does history say how long it took to start.
            or (shadow_starts = 1 and wall_seconds - (last_executing - last_started)
                > logged_seconds + coalesce(overhead, 0) + rounding) as is_too_little,
        last_cores != cores and abs(epoch(last_start) - last_executing) <= 3 as has_other_size
    from last_runs
    join (select job, coalesce(has_lost_schedd, false) as has_lost_schedd from job_rows) using (job)
    left join logged_totals using (job)
    left join overheads using (job)
    left join (
        select job, sum(epoch(ended_at) - epoch(started_at)) as epoch_seconds
        from epochs group by job
    ) using (job)
    where wall_seconds is not null
)

select
    job, logged_seconds, booked_seconds,
    case
        when is_too_much or is_too_little then 'time'
        when has_other_size then 'size'
    end as books_differ_in
from compared;

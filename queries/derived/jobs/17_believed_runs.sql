-- One row per job that history has: what its events alone show.
create or replace temp table logged_totals as
select
    job,
    greatest(1, count(distinct node)) as lanes,
    count(*) / lanes as runs,
    sum(epoch(coalesce(ended_at, last_sign_at)) - epoch(started_at)) / lanes as seconds,
    bool_or(ended_at is null or not has_start) as has_broken_run,
    bool_or(outcome = 'lost') as has_lost_run,
    bool_or(is_from_users_logs) as has_users_runs,
    min(cores) filter (is_from_users_logs and node is null) as users_fewest_cores,
    arg_max(cores, started_at) filter (node is null) as last_cores,
    max(started_at) as last_start,
    max(ended_at) as last_end,
    bool_and(ended_at is not null and outcome not in ('lost', 'shadow_exception')) filter (is_last)
        as is_last_whole
from logged_runs
semi join last_runs using (job)
group by job;

-- One row per job whose logged runs give way to history.
--
-- A user's log gives way wherever history differs. The EventLog gives way only where history shows
-- more, since a job's owner can lower the figures in its ad with condor_qedit.
create or replace temp table contradicted as
with compared as (
    select
        job, has_users_runs,
        -- History counts from the shadow's start, before input is transferred.
        coalesce(last_executing - last_started, 0) as startup,
        3 * greatest(runs, shadow_starts) as rounding,
        wall_seconds - startup > coalesce(seconds, 0) + rounding and starts > 0 as is_too_little,
        seconds > wall_seconds + rounding and not has_lost_schedd as is_too_much,
        users_fewest_cores < cores as is_too_small,
        is_last_whole and last_executing is not null and epoch(last_start) >= last_started - 2
            and last_seconds - startup > epoch(last_end) - epoch(last_start) + rounding
            as is_last_cut_short
    from last_runs
    join logged_totals using (job)
    join (select job, coalesce(has_lost_schedd, false) as has_lost_schedd from job_rows) using (job)
)

select job, coalesce(is_too_little and is_last_cut_short, false) as is_last_cut_short
from compared
where (is_too_little and compared.is_last_cut_short)
    or (has_users_runs and (is_too_little or is_too_much or is_too_small));

create or replace temp table believed_runs as
from logged_runs as run
anti join contradicted
    on run.job = contradicted.job and (is_from_users_logs or (is_last and is_last_cut_short));

-- How and when such a job left the queue is history's to say as well.
update job_rows set ending = null, finished_at = history.time
where job in (select job from contradicted);

-- What reports and rules read. They are views, since a large pool's would not fit in memory,
-- and most queries need few of their rows or columns. period.sql sets the variable.
create or replace temp macro period() as getvariable('period');
create or replace temp macro is_asked_for(pool, owner) as
    (period().pool is null or pool = period().pool)
    and (period().user is null or owner = period().user);

create or replace temp macro is_recent(at_time, seconds)
    as epoch(least(period().until, period().last_at)) - epoch(at_time) <= seconds;

-- The runs of the period and of the one before, each cut at the edges.
create or replace temp view period_runs with (defer_binding) as
with cut as (
    select
        *,
        overlap(started_at, counted_until, period().since, period().until) / 3600 as hours,
        overlap(started_at, counted_until, period().before, period().since) / 3600 as hours_before,
        wasted_hours_within(wasted_seconds, counted_until, period().since, period().until)
            as wasted_hours
    from runs
    where counted_until >= period().before and coalesce(started_at, counted_until) < period().until
        and (started_at >= period().first_start or started_at is null)
        and is_asked_for(pool, owner)
)

select
    *,
    -- CPU time is spread evenly over a run. One of no known length goes to the period it ended in.
    if(
        wall_seconds > 0, hours * 3600 / wall_seconds,
        (counted_until >= period().since and counted_until < period().until)::int
    ) as share
from cut;

-- The jobs that were in the queue during the period. One whose id was used again has left it.
create or replace temp view period_jobs with (defer_binding) as
select
    pool, schedd, cluster_id, proc_id, job_id, owner, acct_group, submitter, submitted_at,
    started_at, finished_at, status, exit_code, signal, remove_reason, is_removed_by_policy,
    wait_seconds, uses_slot
from job_details
where coalesce(finished_at, if(is_superseded, last_known_at, the_end())) >= period().since
    and (finished_at >= period().since or finished_at is null)
    and coalesce(submitted_at < period().until, true) and is_asked_for(pool, owner);

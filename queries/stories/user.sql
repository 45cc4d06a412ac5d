-- Only the last steps are shown. Each of the user's last jobs has one, so no earlier one is read.
set variable first_step_at = (
    select coalesce(min(since), $first) from (
        select coalesce(max(first_seen_at, $most) filter (has_logged_submission)[$most], $first)
            as since
        from derived_jobs
        where owner = $name and is_believed(by_admin_logs) and last_known_at >= $first
            and first_seen_at <= $last
        group by pool
    )
);

with own as materialized (
    from jobs
    where owner = $name and coalesce(finished_at >= $since, true)
        and coalesce(submitted_at < $until, true)
),

steps as (
    from job_steps
    where owner = $name and time between greatest($first, getvariable('first_step_at')) and $last
        and code != ulog_node_terminated()
        and (closes_run(code) or code in (ulog_submit(), ulog_execute(), ulog_released()))
),

-- The negotiator names a submitter, which several people may share and anyone may choose. So a line
-- is the user's if its cluster is. Only where no job is known does the name count.
requests as (
    from derived_requests
    where time between $first and $last and submitter in (
        select submitter from (select distinct submitter, acct_group from derived_requests)
        where login_in(submitter, acct_group) = $name
            or without_domain(submitter) in (select coalesce(submitter, owner) from own)
    ) and (
        (pool, cluster_id, without_domain(submitter))
            in (select (pool, cluster_id, coalesce(submitter, owner)) from own)
        or login_in(submitter, acct_group) = $name and (pool, without_domain(submitter)) not in (
            select (pool, coalesce(submitter, owner))
            from (select distinct pool, submitter, owner from derived_jobs) where owner != $name
        )
    )
),

lines as (
    select pool, job_line(e) as line from last_of('steps', $most) as e
    union all
    select pool, request_line(e) from last_of('requests', $most) as e
    union all
    select pool, script_line(e)
    from script_runs as e
    -- Ids get used again, and that script would be someone else's.
    semi join own
        on e.pool = own.pool and e.schedd = own.schedd and e.cluster_id = own.cluster_id
        and time >= coalesce(submitted_at, the_beginning())
        and time <= seconds_after(coalesce(finished_at, the_end()), 86400)
    where origin = 'dagman_out' and exit_code is distinct from 0
),

counts as (
    select pool, count(*) as jobs, count(*) filter (status in ('idle', 'held')) as waiting,
        count(*) filter (has_failed(status, exit_code, signal) and finished_at < $until) as failed,
        median(wait_seconds) as median_wait,
        list_sort(list(distinct acct_group) filter (acct_group != '<none>')) as groups
    from own
    group by pool
),

usage as (
    select
        pool, sum(cores * overlap(started_at, counted_until, $since, $until)) / 3600 as core_hours,
        sum(cores * wasted_hours_within(wasted_seconds, counted_until, $since, $until)) as wasted,
        sum(overlap(started_at, counted_until, $since, $until)) as running_seconds
    from run_details where owner = $name group by pool
)

select
    *, $name as subject, time_text($since) as since,
    $last <= (select max(last_at) from derived_reaches) as is_past
from counts
full join (select pool, max(line, $most) as evidence from lines group by pool) using (pool)
left join usage using (pool)
left join (
    select pool, list(distinct asked_for order by asked_for) as missed
    from misfiled_under('configurations', $since, $until) as misfiled
    where name in (select submitter from own)
    group by pool
) using (pool)
order by pool;

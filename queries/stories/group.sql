with cycles as materialized (
    select *, started_at as time,
        format(
            'quota {}, using {}, wanting {}{}', coalesce(number(quota_cores), '?'),
            coalesce(number(used_cores), '?'),
            coalesce(number(demand_cores), '?'), coalesce(': starved, ' || cause, '')
        ) as state
    from group_standings
    left join (
        select cycle_id, acct_group, cause from starved_cycles($since, $until)
    ) using (cycle_id, acct_group)
    where acct_group = $name and started_at between $since and $until
),

own as (
    select job_id from jobs
    where is_within(acct_group, $name) and coalesce(finished_at >= $since, true)
),

steps as (
    from job_steps
    semi join own using (job_id)
    where time between $since and $until
        and (leaves_queue(code) or code in (ulog_submit(), ulog_execute(), ulog_held()))
),

requests as (
    from derived_requests where time between $since and $until and is_within(acct_group, $name)
),

lines as (
    select pool, line(cycles, state) as line from cycles
    qualify state is distinct from lag(state) over (partition by pool order by started_at)
    union all
    select pool, request_line(e) from last_of('requests', $most) as e
    union all
    select pool, job_line(e) from last_of('steps', $most) as e
),

lasting as (from period_starvation where acct_group = $name and seconds >= 60),

episodes as (
    select pool, episodes, hours * 3600 as seconds, main_cause as cause, is_starving,
        starving_seconds
    from starvation_totals('lasting', $since, $until)
    left join (select pool, seconds as starving_seconds from lasting where ended_at is null)
        using (pool)
),

usage as (
    select pool, sum(cores * overlap(started_at, counted_until, $since, $until)) / 3600
        as core_hours,
        sum(overlap(started_at, counted_until, $since, $until)) as running_seconds
    from run_details
    where counted_until >= $since and is_within(acct_group, $name)
    group by pool
)

select *, $name as subject, time_text($since) as since,
    $until <= (select max(last_at) from derived_reaches) as is_past
from (select pool, max(line, $most) as evidence from lines group by pool)
full join usage using (pool)
left join episodes using (pool)
left join (
    select pool, list(submitter order by submitter) as misfiled
    from misfiled_under('configurations', $since, $until)
    where meant_group = $name
    group by pool
) using (pool)
left join (
    select pool, arg_max(state, started_at) as state, count(is_underserved) > 0 as is_judged
    from cycles group by pool
) using (pool)
order by pool;

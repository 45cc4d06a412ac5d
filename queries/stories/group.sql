with cycles as materialized (
    select *, started_at as time,
        format(
            'quota {}, using {}, wanting {}{}', coalesce(number(quota_cores), '?'),
            coalesce(number(used_cores), '?'),
            coalesce(number(demand_cores), '?'), coalesce(': starved, ' || cause, '')
        ) as state
    from period_group_cycles
    where acct_group = $name and started_at >= $since
),

own as (from period_jobs where is_within(acct_group, $name)),

lines as (
    select pool, line(cycles, state) as line from cycles
    qualify state is distinct from lag(state) over (partition by pool order by started_at)
    union all
    select pool, negotiator_line(e)
    from request_outcomes_between($since, $until) as e
    where is_within(acct_group, $name)
    union all
    select pool, job_line(e)
    from job_steps as e semi join own using (job_id) where code in (0, 1, 5, 9, 12)
),

episodes as (
    select pool, count(*) as episodes, sum(seconds)::bigint as seconds,
        arg_max(cause, seconds) as cause, bool_or(ended_at is null) as is_starving
    from starvation_in('period_spans', 'period_group_cycles')
    where acct_group = $name and seconds >= 60 and last_starved_at >= $since
    group by pool
),

usage as (
    select pool, sum(cores * hours) as core_hours
    from period_runs where is_within(acct_group, $name) group by pool
)

select *, $name as subject, utc_text($since) as since
from (select pool, max(line, $most) as evidence from lines group by pool)
full join usage using (pool)
left join episodes using (pool)
left join (
    select pool, list(submitter order by submitter)[:5] as misfiled
    from misfiled_under('scoped_configurations', $since, $until)
    where meant_group = $name
    group by pool
) using (pool)
left join (
    select pool, arg_max(state, started_at) as state, count(starved) > 0 as is_judged
    from cycles group by pool
) using (pool)
order by pool;

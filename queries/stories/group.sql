with cycles as materialized (
    select *, started_at as time,
        format(
            'quota {}, using {}, wanting {}{}', coalesce(number(quota_cores), '?'),
            coalesce(number(used_cores), '?'),
            coalesce(number(demand_cores), '?'), coalesce(': starved, ' || cause, '')
        ) as state
    from group_cycles
    where acct_group = $name
),

own as (from jobs where is_within(acct_group, $name)),

lines as (
    select pool, line(cycles, state) as line from cycles
    qualify state is distinct from lag(state) over (partition by pool order by started_at)
    union all
    select pool, negotiator_line(e)
    from request_outcomes_between(the_beginning(), the_end()) as e
    where is_within(acct_group, $name)
    union all
    select pool, job_line(e)
    from job_steps as e semi join own using (job_id) where code in (0, 1, 5, 9, 12)
),

episodes as (
    select pool, count(*) as episodes, sum(seconds)::bigint as seconds,
        arg_max(cause, seconds) as cause, bool_or(ended_at is null) as is_starving
    from starvation where acct_group = $name and seconds >= 60 group by pool
),

usage as (
    select pool, sum(cores * wall_seconds) / 3600 as core_hours
    from runs where is_within(acct_group, $name) group by pool
)

select *, $name as subject
from (select pool, max(line, $most) as evidence from lines group by pool)
full join usage using (pool)
left join episodes using (pool)
left join (
    select pool, list(submitter order by submitter)[:5] as misfiled
    from misfiled_under('scoped_configurations', the_beginning(), the_end())
    where meant_group = $name
    group by pool
) using (pool)
left join (
    select pool, arg_max(state, started_at) as state, count(starved) > 0 as is_judged
    from cycles group by pool
) using (pool)
order by pool;

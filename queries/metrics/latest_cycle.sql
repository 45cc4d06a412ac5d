-- A pool's groups in its latest complete cycle, each with the episode that it is in.
-- A cycle without groups gives one row, with no group.
with last_three as materialized (
    select *, epoch(lead(started_at) over (order by place)) - epoch(started_at) as seconds_to_next
    from (
        from derived_cycles
        where pool = $pool and complete and started_at >= to_timestamp($since)
            and closed_at <= to_timestamp($until)
        order by place desc
        limit 3
    )
),

latest as (from last_three order by place desc limit 1),

-- An episode that reaches one of these cycles goes on if the next is starved.
within_reach as (
    select started_at
    from last_three
    qualify coalesce(max(seconds_to_next) over (order by place desc), 0) <= episode_gap_seconds()
),

episodes as (
    select
        acct_group,
        epoch(last_starved_at) - epoch(started_at) as seconds,
        if(ended_at is null, cause, null) as cause,
        -- Three cycles may pass between starved ones, and the range may have cut one short.
        epoch(started_at) - $since <= 5 * episode_gap_seconds() as may_be_older
    from starvation_between(to_timestamp($since), to_timestamp($until))
    where pool = $pool and last_starved_at >= (select min(started_at) from within_reach)
)

select
    epoch(closed_at) - epoch(latest.started_at) as cycle_seconds,
    -- A pool without groups logs no size.
    coalesce(latest.pool_cores, (
        select arg_max(installed, since) from derived_capacity
        where pool = $pool and resource = 'cores'
            and since between to_timestamp($until - 900) and to_timestamp($until + 900)
    )) as pool_cores,
    acct_group,
    quota_cores,
    used_cores,
    demand_cores,
    coalesce(seconds, 0) as episode_seconds,
    if(cause is null, 0, seconds) as starvation_seconds,
    cause,
    may_be_older
from latest
left join (from derived_group_cycles where started_at >= to_timestamp($since)) using (cycle_id)
left join episodes using (acct_group)
order by acct_group;

-- A pool's groups in its latest complete cycle, each with the episode that it is in.
-- A cycle without groups gives one row, with no group.
with last_three as (
    select *, epoch(lead(started_at) over (order by first_place) - started_at) as seconds_to_next
    from cycle_spans_between(to_timestamp($since), to_timestamp($until))
    where pool = $pool and complete
    order by first_place desc
    limit 3
),

latest as (from last_three order by first_place desc limit 1),

-- An episode that reaches one of these cycles goes on if the next is starved.
within_reach as (
    select started_at
    from last_three
    qualify coalesce(max(seconds_to_next) over (order by first_place desc), 0)
        <= episode_gap_seconds()
),

episodes as (
    select acct_group, seconds, cause, started_at, ended_at is null as is_starved
    from starvation_between(to_timestamp($since), to_timestamp($until))
    where pool = $pool and last_starved_at >= (select min(started_at) from within_reach)
),

size as (
    select max(pool_cores) as pool_cores
    from negotiator_events_between(to_timestamp($since), to_timestamp($until))
    join latest using (pool)
    where pool_cores is not null and place between first_place and last_place
)

select
    epoch(closed_at - latest.started_at) as cycle_seconds,
    pool_cores,
    acct_group,
    quota_cores,
    used_cores,
    demand_cores,
    if(is_starved, seconds, 0) as starvation_seconds,
    coalesce(seconds, 0) as episode_seconds,
    if(is_starved, episodes.cause, null) as cause,
    -- Three cycles may pass between starved ones, and the range may have cut one short.
    coalesce(epoch(episodes.started_at) - $since <= 5 * episode_gap_seconds(), false)
        as may_be_older
from latest
cross join size
left join group_cycles_between(to_timestamp($since), to_timestamp($until)) using (cycle_id)
left join episodes using (acct_group)
order by acct_group;

-- A pool's groups in its latest complete cycle, each with the episode that it is in.
-- A cycle without groups gives one row, with no group.
with cycle_spans as materialized (
    from cycle_spans_between(to_timestamp($since), to_timestamp($until)) where pool = $pool
),

last_three as (
    select *, epoch(lead(started_at) over (order by first_place) - started_at) as seconds_to_next
    from cycle_spans
    where complete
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

judged as materialized (
    from group_cycles_in('cycle_spans', to_timestamp($since), to_timestamp($until))
),

episodes as (
    select acct_group, started_at as began_at, ended_at is null as is_starved
    from starvation_in('cycle_spans', 'judged')
    where last_starved_at >= (select min(started_at) from within_reach)
),

starved as (
    select
        acct_group, is_starved,
        -- Three cycles may pass between starved ones, and the range may have cut one short.
        epoch(began_at) - $since <= 5 * episode_gap_seconds() as may_be_older,
        list({time: epoch(started_at), cause: cause} order by started_at, source_offset)
            as starved_cycles
    from episodes
    join judged using (acct_group)
    where starved and started_at >= began_at
    group by all
),

size as (
    select max(pool_cores) as pool_cores
    from negotiator_copies_between(to_timestamp($since), to_timestamp($until))
    join latest using (pool)
    where pool_cores is not null and place between first_place and last_place
)

select
    epoch(closed_at - latest.started_at) as cycle_seconds,
    size.pool_cores,
    acct_group,
    quota_cores,
    used_cores,
    demand_cores,
    is_starved,
    may_be_older,
    starved_cycles
from latest
cross join size
left join judged using (cycle_id)
left join starved using (acct_group)
order by acct_group;

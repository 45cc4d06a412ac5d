-- A pool's groups in its latest complete cycle, each with the episode that it is in.
-- A cycle without groups gives one row, with no group.
with latest as (
    select cycle_id
    from cycle_spans_between(to_timestamp($since), to_timestamp($until))
    where pool = $pool and complete
    order by first_place desc
    limit 1
),

episodes as (
    select acct_group, seconds, cause, started_at
    from starvation_between(to_timestamp($since), to_timestamp($until))
    where pool = $pool and ended_at is null
)

select
    acct_group,
    quota_cores,
    used_cores,
    demand_cores,
    coalesce(seconds, 0) as starvation_seconds,
    episodes.cause,
    -- Three cycles may pass between starved ones, and the range may have cut one short.
    coalesce(epoch(episodes.started_at) - $since <= 5 * episode_gap_seconds(), false)
        as may_be_older
from latest
left join group_cycles_between(to_timestamp($since), to_timestamp($until)) using (cycle_id)
left join episodes using (acct_group)
order by acct_group;

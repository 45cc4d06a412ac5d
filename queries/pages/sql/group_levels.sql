-- One row per step of time in which the negotiator named the group: its means over those cycles.
with cycles as materialized (
    select epoch(started_at) as second, quota_cores, used_cores, demand_cores
    from derived_group_cycles
    where pool = $pool and acct_group = $name and started_at >= $since and started_at < $until
        and coalesce(quota_cores, used_cores, demand_cores) is not null
),

span as (
    select min(second) as start, greatest(1, (max(second) - start) / $steps) as step from cycles
)

select
    min(second) as first, max(second) as last, avg(quota_cores) as quota, avg(used_cores) as used,
    avg(demand_cores) as demand,
    coalesce(first - lag(last) over (order by first) > episode_gap_seconds(), false)
        as follows_silence
from cycles, span
group by floor((second - start) / step)
order by first;

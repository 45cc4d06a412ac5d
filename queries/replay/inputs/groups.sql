-- One row per group, from the quota table of the period's middle cycle.
with cycle as (
    select started_at as middle_at, closed_at, pool_cores
    from derived_cycles
    where pool = $pool and complete and pool_cores > 0 and started_at between $since and $until
    qualify row_number() over (order by place) = count(*) over () // 2 + 1
),

rows as (
    select
        acct_group, time, quota_cores, {
            configured: configured_quota, is_static: static_quota,
            accepts_surplus: accepts_surplus, regroups: autoregroup is true
        } as configuration
    from stored_negotiator
    where pool = $pool and kind = 'group_quota' and time between $since and $until
        and acct_group != '<none>'
)

select
    acct_group, any_value(pool_cores) as pool_size,
    count(distinct configuration) > 1 as has_changed,
    unnest(arg_min(configuration, time) filter (time between middle_at and closed_at)),
    arg_min(quota_cores, time) filter (time between middle_at and closed_at) as quota
from rows, cycle
group by acct_group
having quota is not null
order by acct_group;

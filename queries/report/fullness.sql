-- One row per pool: how much of it was claimed, by its quota tables or else by its censuses.
with of_cycles as materialized (
    select pool, place, started_at, pool_cores, free_cores from derived_cycles
    where complete and started_at between $since - interval 1 day and $until + interval 1 day
),

tables as (
    from of_cycles where pool in (select pool from of_cycles where pool_cores > 0)
    union all
    select pool, place_of(since), since, installed, installed - claimed from derived_capacity
    where resource = 'cores' and since between $since - interval 1 day and $until + interval 1 day
        and pool not in (select pool from of_cycles where pool_cores > 0)
),

cycles as (
    select *, overlap(started_at, next_at, $since, $until) as seconds
    from (
        select *, lead(started_at) over (partition by pool order by place) as next_at
        from tables
    )
    where epoch(next_at) - epoch(started_at) <= episode_gap_seconds() and pool_cores > 0
        and free_cores is not null and pool = coalesce($pool, pool)
)

select
    pool,
    sum(pool_cores * seconds) / sum(seconds) as mean_cores,
    1 - sum(greatest(0, free_cores) * seconds) / sum(pool_cores * seconds) as claimed_share,
    sum(if(is_full(free_cores, pool_cores, pool_full_share()), seconds, 0)) / sum(seconds)
        as full_share
from cycles
where seconds > 0
group by pool
order by pool;

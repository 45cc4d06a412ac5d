-- One row per cycle in which cores stood free for want of memory, and group that held some of it.
-- No log gives a machine's memory. So this is inferred: a quarter of the cores are free, while runs
-- with 6 GB or more for each of their own cores hold 2 GB for every core of the pool.
create or replace view memory_holders as
with changes as (
    select
        pool, coalesce(acct_group, '') as holder,
        unnest([started_at, coalesce(ended_at, slot_taken_at, the_end())]) as time,
        unnest([memory_mb, -memory_mb]) as change
    from sound_runs
    where is_memory_heavy and started_at is not null and coalesce(remote_pool, '') = ''
),

levels as materialized (
    select
        pool, holder, time,
        sum(sum(change)) over (partition by pool, holder order by time) as own_mb,
        sum(sum(change)) over (partition by pool order by time) as held_mb
    from changes
    group by pool, holder, time
),

tight as materialized (
    select cycle.pool, cycle_id, started_at, held_mb
    from (
        from derived_cycles semi join levels using (pool) where free_cores >= pool_cores / 4
    ) as cycle
    asof join levels on cycle.pool = levels.pool and started_at >= time
    where held_mb >= 2048 * pool_cores and pool_cores > 0
)

select cycle_id, holders.holder, own_mb, holders.held_mb
from (from tight join (select distinct pool, holder from levels) using (pool)) as holders
asof join (select pool, holder, time, own_mb from levels) as own
    on holders.pool = own.pool and holders.holder = own.holder and started_at >= time
where own_mb > 0;

create or replace view memory_full_cycles as
select cycle_id, any_value(held_mb) as held_mb, list({name: holder, mb: own_mb}) as holders
from memory_holders
group by cycle_id;

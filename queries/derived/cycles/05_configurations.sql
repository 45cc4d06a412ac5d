-- The changes of groups are found again within each stretch, and in the first cycle after it.
create or replace temp table current_configurations as
with reaches as (
    select due.pool, to_timestamp(since) as since, coalesce(min(started_at), the_end()) as until
    from due_stretches as due
    left join (from derived_cycles where started_at >= getvariable('chunk').since) as later
        on due.pool = later.pool and second_of(started_at) > last_changed
        and acct_groups is not null
    group by all
),

candidates as (
    select pool, seen_at, place, names
    from derived_configurations
    left join reaches using (pool)
    where (seen_at between since and until) is not true
    union all
    select pool, started_at, place, acct_groups
    from derived_cycles
    join reaches using (pool)
    where started_at >= getvariable('chunk').since and started_at between since and until
        and acct_groups is not null
)

select
    pool,
    -- Other logs often reach further back than NegotiatorLog.
    if(row_number() over logged = 1, the_beginning(), seen_at) as known_from,
    seen_at, place, names
from candidates
window logged as (partition by pool order by place)
qualify names is distinct from lag(names) over logged;

-- One row per pool in which jobs and requests of some time now have other groups to choose from.
create or replace temp table regrouped as
with versions as (
    select pool, known_from, count(*) % 2 = 1 as has_changed
    from (from current_configurations union all from derived_configurations)
    group by pool, known_from, names
),

changes as (
    select pool, min(known_from) as since, max(known_from) as last_changed
    from versions where has_changed group by pool
)

select pool, since, coalesce(min(known_from) filter (known_from > last_changed), the_end()) as until
from changes
join versions using (pool)
group by all;

delete from derived_configurations where (pool, known_from, place, names) not in (
    select (pool, known_from, place, names) from current_configurations
);
insert into derived_configurations from current_configurations except from derived_configurations;

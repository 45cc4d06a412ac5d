select 1 from derived_reaches where family in ('negotiator', 'census')
union all select 1 from derived_totalled limit 1;

-- Waiting is added up for a pool's last five weeks. Its last hours are left out, since each new
-- cycle would outdate them. Every open wait reaches past `last_hour`, so time can pass unmarked.
create or replace temp table current_totalled as
select
    pool, greatest(hour_of(min(first_at)), hour_of(max(last_at)) - 35 * 24) as first_hour,
    hour_of(max(last_at)) - 4 as last_hour
from derived_reaches where family in ('negotiator', 'census')
group by pool;

-- The hours that enter or leave that range.
insert into derived_marks by name
select 'waiting' as part, hour as key, pool, hour_start(hour) as first_at
from (
    select pool, unnest(range(first_hour, last_hour + 1)) as hour
    from (from current_totalled union all from derived_totalled)
)
group by pool, hour
having count(*) = 1;

delete from derived_totalled;
insert into derived_totalled from current_totalled;

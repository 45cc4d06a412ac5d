select 1 from derived_reaches where family = 'census'
union all select 1 from derived_schedd_names limit 1;

-- A census knows a schedd by its own name. The ids of its jobs give that, or else its address does.
create or replace temp table current_names as
with sightings as (
    select distinct pool, schedd, coalesce(
        own_name, nullif(socket_of(address), 'schedd') || '@' || alias_of(address),
        alias_of(address)
    ) as own_name
    from (
        select distinct pool, schedd, own_name, schedd_addresses[1] as address
        from derived_log_spans
        where family in ('jobs', 'history')
            and exists (from derived_reaches where family = 'census')
    )
)

select pool, own_name, min(schedd) as schedd
from sightings
where own_name is not null and (pool, own_name) not in (select (pool, schedd) from sightings)
group by all
having count(*) = 1;

insert into derived_marks by name
with renamed as (
    select pool from (from current_names union all from derived_schedd_names)
    group by pool, own_name, schedd having count(*) = 1
),

changed as (
    select pool, first_at as time from derived_log_spans semi join renamed using (pool)
    where family = 'census'
)

from marks_of_censuses('changed');

delete from derived_schedd_names;
insert into derived_schedd_names from current_names;

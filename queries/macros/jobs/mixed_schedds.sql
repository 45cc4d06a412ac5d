-- One row per schedd name that covers several real schedds. They differ in their host, in the name
-- of their socket, or in the name that begins their jobs' GlobalJobId.
create or replace macro mixed_schedds_between(since, until) as table
with sightings as materialized (
    select
        pool, schedd, alias_of(submit_host) as alias, host_of(submit_host) as address,
        nullif(socket_of(submit_host), '') as socket, own_schedd, source, max(time) as time
    from (
        select pool, schedd, submit_host, own_schedd, min(source) as source, max(last_known_at)
            as time
        from derived_jobs where last_known_at >= since and began_at <= until group by all
        union all
        select pool, schedd, submit_host, null, min(source), max(time)
        from derived_disbelieved where time between since and until group by all
    )
    group by all
),

-- Older releases give no alias, so an address takes the one that it is seen with elsewhere.
hosted as materialized (
    select *, coalesce(alias, max(alias) over (partition by pool, schedd, address), address) as host
    from sightings
),

mixed as (
    select pool, schedd, count(distinct own_schedd) > 1 as is_by_name
    from hosted
    group by all
    having is_by_name or count(distinct host) > 1 or count(distinct socket) > 1
),

real_schedds as (
    select
        pool, schedd,
        if(is_by_name, own_schedd, concat_ws('@', nullif(socket, 'schedd'), host)) as name,
        min(parse_dirpath(source)) as folder,
        max({time: time, source: source, source_offset: null, text: 'has jobs of ' || name}) as line
    from hosted
    join mixed using (pool, schedd)
    where name != ''
    group by all
)

select
    pool, schedd, list(name order by name) as names, list(folder order by name) as folders,
    list(line order by name) as evidence
from real_schedds
group by pool, schedd
having count(*) > 1;

-- One row per schedd name that covers several real schedds. They differ in their host, in the name
-- of their socket, or in the name that begins their jobs' GlobalJobId.
create or replace macro mixed_schedds_between(since, until) as table
with sightings as materialized (
    select
        pool, schedd, alias_of(submit_host) as alias, host_of(submit_host) as address,
        nullif(socket_of(submit_host), '') as socket, own_schedd, source, max(time) as time
    from (
        select pool, schedd, submit_host, own_schedd, source, max(last_known_at) as time
        from derived_jobs
        where last_known_at >= since and began_at <= until and is_believed(by_admin_logs)
        group by all
        union all
        select pool, schedd, submit_host, null, source, max(time)
        from derived_disbelieved
        where time between since and until and not admin_logs_only()
        group by all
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

named as materialized (
    select
        pool, schedd,
        if(is_by_name, own_schedd, concat_ws('@', nullif(socket, 'schedd'), host)) as name,
        source, max(time) as time
    from hosted
    join mixed using (pool, schedd)
    where name != ''
    group by all
),

real_schedds as (
    select
        pool, schedd, name,
        min(parse_dirpath(source)) as folder,
        list(source order by source) filter (is_own)[:10] as own_files,
        count(*) filter (is_own) as own_count,
        max({time: time, source: source, source_offset: null, text: 'has jobs of ' || name}) as line
    from (select *, count(*) over (partition by pool, schedd, source) = 1 as is_own from named)
    group by all
),

-- A folder tells a schedd apart only if no other has logs in it or below it.
placed as (
    select
        *,
        folder is null or exists (
            from named as other
            where (other.pool, other.schedd) = (own.pool, own.schedd) and other.name != own.name
                and starts_with(other.source, folder || '/')
        ) as shares_folder
    from real_schedds as own
)

select
    pool, schedd, list(name order by name) as names,
    list(
        {
            name: name, paths: if(shares_folder, own_files, [folder]),
            more: if(shares_folder, greatest(0, own_count - 10), 0)
        }
        order by name
    ) as places,
    list(line order by name) as evidence
from placed
group by pool, schedd
having count(*) > 1;

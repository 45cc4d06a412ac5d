-- Which runs make up a line of a bill?
-- `poolwatch sql` sets `tariff` to the rates of that time: a closed bill's, or else the settings'.
with billed as (
    select *, measure / if(resource = 'memory_gb_hour', 1024, 1) / 3600 as quantity
    from charges(getvariable('tariff'))
    where since >= time_or($since, the_beginning()) and since < time_or($until, the_end())
        and is_within(acct_group, $group::varchar)
        and ($owner is null or owner = $owner) and resource = coalesce($resource, resource)
)
select
    pool, acct_group, owner, resource, price as rate,
    round(sum(quantity) over (partition by pool, acct_group, owner, resource, price::double), 6)
        as line_quantity,
    round(quantity, 6) as quantity, size, seconds, free_seconds, schedd, cluster_id, proc_id,
    machine, started_at, stopped_by, estimated, confirmed, source, source_offset
from billed
order by pool, acct_group, owner, resource, rate, started_at, schedd, cluster_id, proc_id, since
limit $limit

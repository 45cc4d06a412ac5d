-- One row per job and attribute in its 028 events. A name is NULL for a 028 itself.
create or replace macro job_attributes_between(since, until) as table
with ads as (
    select
        pool, schedd, cluster_id, proc_id, time, origin,
        json_merge_patch(coalesce(attributes, '{}'), json_object(
            'AcctGroup', acct_group, 'AccountingGroup', accounting_group, 'JobUniverse', universe,
            'RequestCpus', request_cores::bigint, 'RequestGpus', request_gpus::bigint
        )) as ad
    from (
        -- A job's ads mostly repeat each other.
        select
            pool, schedd, cluster_id, proc_id, origin, attributes, acct_group, accounting_group,
            universe, request_cores, request_gpus, max(time) as time
        from stored_jobs
        where code = ulog_ad_information() and time between since and until
        group by all
    )
)

select pool, schedd, cluster_id, proc_id, lower(entry.key) as name,
    arg_max(entry.value ->> '$', (-origin_rank(origin), time)) as value
from (select *, unnest(list_append(map_entries(ad::map(varchar, json)), null)) as entry from ads)
group by all;

-- The rows of the table `starts` that no reservation of their machine admits.
-- What cannot be known about a job is not held against it.
create or replace macro breaches_among(starts, since, until) as table
with covered as (
    select start.*, reservations.*
    from query_table(starts) as start join reservations on lower(machine) glob machines
),

-- Reading the ads is slow, so the span is empty unless a reservation needs them.
attributes as materialized (
    from job_attributes_between(since, (
        select if(count(*) > 0, until, the_beginning())
        from reservations where name not in ('owner', 'acct_group')
    ))
    where name is null or name in (select name from reservations)
),

logged as (select distinct pool, name, true as is_logged from attributes),

judged as (
    select
        covered.*,
        case
            when covered.name = 'owner' then lower(owner) = lower(covered.value)
            when covered.name = 'acct_group'
                then if(acct_group is null, null, is_within(acct_group, covered.value))
            when is_logged and ad.pool is not null
                then coalesce(lower(held.value) = lower(covered.value), false)
        end as is_admitted
    from covered
    left join logged using (pool, name)
    left join attributes as held using (pool, schedd, cluster_id, proc_id, name)
    left join (from attributes where name is null) as ad using (pool, schedd, cluster_id, proc_id)
)

select
    * exclude (machines, attribute, name, value, is_admitted),
    min(machines) as machines,
    string_agg(distinct attribute || ' ' || value, ' or ' order by attribute || ' ' || value)
        as reserved_for
from judged
group by all
having count(is_admitted) = count(*) and not bool_or(is_admitted);

-- One row per stretch of time in which a pool's negotiator named the same groups.
create or replace view configurations as
select
    pool,
    known_from,
    lead(known_from, 1, the_end()) over (partition by pool order by place) as known_until,
    group_list(names) as configured
from derived_configurations
qualify known_from < known_until;

-- One row per job of the table `jobs` that the negotiator names, with the submitters that it names.
-- One line stands for many jobs of a cluster, which all have the one submitter.
create or replace macro submitters_of(jobs) as table
with negotiated as (
    select pool, cluster_id, schedd_address, submitter, min(time) as since, max(time) as until
    from derived_requests
    semi join query_table(jobs) using (pool, cluster_id)
    where proc_id >= 0 and not starts_with(submitter, 'DedicatedScheduler@')
    group by all
),

-- Addresses are few, and slow to take apart.
addresses as materialized (
    from (select distinct pool, schedd, submit_host from query_table(jobs))
    join (select distinct pool, schedd_address from negotiated) using (pool)
    where is_address_of(schedd_address, submit_host, schedd)
)

select
    job,
    -- Without a shared port, only the whole address tells apart the schedds of one host.
    list_sort(coalesce(
        list(distinct name) filter (schedd_address = own.submit_host), list(distinct name)
    )) as negotiated_as
from query_table(jobs) as own
join (select *, without_domain(submitter) as name from negotiated) using (pool, cluster_id)
join addresses using (pool, schedd, schedd_address)
where own.submit_host is not distinct from addresses.submit_host and since <= last_known_at
    and until >= began_at
group by job;

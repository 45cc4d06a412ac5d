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
    select
        pool, cluster_id, schedd_address, schedd as alias, submitter,
        min(time) as since, max(time) as until
    from derived_requests
    semi join query_table(jobs) using (pool, cluster_id)
    where not starts_with(submitter, 'DedicatedScheduler@')
    group by all
),

merged as (
    select
        pool, cluster_id, host_of(schedd_address) as host, alias,
        without_domain(submitter) as name, min(since) as since, max(until) as until
    from negotiated
    group by all
)

select job, list_sort(list(distinct name)) as negotiated_as
from query_table(jobs)
join merged using (pool, cluster_id)
where (host = host_of(submit_host) or alias = schedd) and since <= last_known_at
    and until >= began_at
group by job;

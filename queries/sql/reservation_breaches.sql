-- One row per pool and reservation, with the starts that breached it in the last day of data.
-- A scrape cannot afford the view `runs`, so it goes by each start's own 028.
with ads as (
    from stored_jobs
    where code = 28 and trigger_code in (1, 14)
        and time between to_timestamp($until) - interval 24 hours and to_timestamp($until)
),

starts as (
    select e.id, pool, schedd, cluster_id, proc_id, ads.owner,
        coalesce(nullif(claimed_group(ads.accounting_group), ''), ads.acct_group, '<none>')
            as acct_group,
        coalesce(machine_of(e.slot), alias_of(e.execute_host)) as machine
    from job_events_between(to_timestamp($until) - interval 24 hours, to_timestamp($until)) as e
    join ads using (pool, schedd, cluster_id, proc_id, time)
    where e.code in (1, 14)
),

breaches as (
    from breaches_among('starts', to_timestamp($until) - interval 24 hours, to_timestamp($until))
)

select pool, machines, count(distinct id) as breaches
from (select unnest($pools::varchar[]) as pool)
cross join (select distinct machines from reservations)
left join breaches using (pool, machines)
group by all
order by all;

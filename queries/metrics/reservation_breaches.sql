-- One row per pool and reservation, with the starts that breached it in the last day of data.
with starts as (
    select job_id, node, started_at, pool, schedd, cluster_id, proc_id, owner, acct_group, machine
    from runs
    where started_at between to_timestamp($until - 86400) and to_timestamp($until)
),

breaches as (from breaches_among('starts', to_timestamp($until - 86400), to_timestamp($until)))

select pool, machines, count(job_id) as breaches
from (select unnest($pools::varchar[]) as pool)
cross join (select distinct machines from reservations)
left join breaches using (pool, machines)
group by all
order by all;

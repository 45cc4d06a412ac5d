-- Which lab ran on whose machines? A lab is the 028 attribute that you name, or else the group.
with labs as (
    from job_attributes_between(the_beginning(), the_end()) where name = lower($attribute)
),

reserved as (
    select machine, string_agg(distinct attribute || ' ' || value, ' or ') as reserved_for
    from (select distinct machine from runs)
    join reservations on lower(machine) glob machines
    group by machine
)

select
    machine, reserved_for, if($attribute is null, acct_group, value) as lab,
    count(*) as all_runs, round(sum(cores * wall_seconds) / 3600, 2) as core_hours
from runs
left join labs using (pool, schedd, cluster_id, proc_id)
left join reserved using (machine)
where started_at >= time_or($since, the_beginning()) and started_at < time_or($until, the_end())
group by all
order by machine, all_runs desc, lab
limit $limit

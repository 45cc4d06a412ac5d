-- Schedd names under which jobs came from more than one submit host.
with addresses as (
    select pool, schedd, alias_of(submit_host) as alias, host_of(submit_host) as address
    from (select distinct pool, schedd, submit_host from derived_jobs)
),

-- Older releases give no alias, so an address takes the one that it is seen with elsewhere.
hosts as (
    select pool, schedd,
        coalesce(alias, max(alias) over (partition by pool, schedd, address), address) as host
    from addresses
)

select schedd, list_sort(list(distinct host)) as hosts
from hosts
where host is not null
group by pool, schedd
having count(distinct host) > 1
order by all;

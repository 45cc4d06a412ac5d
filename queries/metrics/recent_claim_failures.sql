-- One row per machine and cause, for the machines of a pool with the most failures.
select
    pool, cause, left(machine, $label_length) as machine,
    count(*) as failures,
    sum(count(*)) over (partition by pool, cause) as in_pool
from claim_failures
where time between to_timestamp($since) and to_timestamp($until)
group by 1, 2, 3
qualify row_number() over (partition by pool, cause order by failures desc, min(machine)) <= $most
order by all;

-- One row per daemon that a census has asked in the last hour: whether it failed the last time.
select
    pool, left(coalesce(schedd, 'collector'), $label_length) as daemon,
    arg_max(failure is not null, (time, failure is not null)) as has_failed
from derived_censuses
where time between to_timestamp($at - 3600) and to_timestamp($at) and part in ('machines', 'queue')
group by pool, daemon
qualify row_number() over (partition by pool order by has_failed desc, daemon) <= $most;

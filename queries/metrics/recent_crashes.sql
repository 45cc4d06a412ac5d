-- One row per daemon and host, for those of a pool that crashed most often.
select
    pool, left(daemon, $label_length) as daemon, left(coalesce(host, ''), $label_length) as host,
    count(*) as crashes
-- The day before holds the lines that say which host a daemon is on, and that it was alive.
from outages_since(to_timestamp($since - 86400))
where crashed and started_at between to_timestamp($since) and to_timestamp($until)
group by 1, 2, 3
qualify row_number() over (partition by pool order by crashes desc, min((daemon, host))) <= $most
order by all;

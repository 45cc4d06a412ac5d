-- Each pool's resources by its latest census, if that is recent.
select
    pool, resource, installed, claimed, drained, if(has_queue, stranded, null) as stranded,
    if(has_queue, wanted, null) as wanted
from derived_capacity
where since between to_timestamp($at - 900) and to_timestamp($at)
qualify since = max(since) over (partition by pool)
order by pool, resource;

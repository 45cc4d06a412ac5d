-- What should each user ask for, and what would that free?
with used as (
    select *, hours_within(started_at, counted_until, $since, $until) as hours
    from runs
    where hours > 0
)
select
    pool, owner, runs, cores, round(p95_busy_cores, 1) as p95_busy_cores, suggested_cores,
    request_memory_mb, median_memory_mb, p95_memory_mb, most_memory_mb, suggested_memory_mb,
    retry_memory_mb, round(request_disk_mb) as request_disk_mb, round(p95_disk_mb) as p95_disk_mb,
    round(suggested_disk_mb) as suggested_disk_mb, round(freed_core_hours, 2) as freed_core_hours,
    round(freed_gb_hours, 2) as freed_gb_hours
from request_advice_among('used')
where should_change
order by freed_core_hours desc, freed_gb_hours desc, owner, cores, request_memory_mb
limit $limit

-- Who asks for more memory than they use?
with used as (
    select *, hours_within(started_at, counted_until, $since, $until) as hours
    from runs
)
select
    pool,
    owner,
    median(request_memory_mb) as median_asked_mb,
    max(used_memory_mb) as most_used_mb,
    round(sum((request_memory_mb - used_memory_mb) * hours) / 1024, 2) as unused_gb_hours
from used
where used_memory_mb < request_memory_mb and hours > 0
group by pool, owner
order by sum((request_memory_mb - used_memory_mb) * hours) desc, owner
limit $limit

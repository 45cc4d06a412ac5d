-- Whose jobs hold cores that they do not use?
with used as (
    select *, hours_within(started_at, counted_until, $since, $until) as hours
    from runs
)
select
    pool,
    owner,
    round(sum(cores * hours), 2) as core_hours,
    round(sum(cpu_seconds * hours / wall_seconds) / sum(cores * hours), 2) as cpu_efficiency
from used
where cpu_seconds is not null and hours > 0
group by pool, owner
order by sum(hours * (cores - cpu_seconds / wall_seconds)) desc, owner
limit $limit

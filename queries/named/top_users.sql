-- Who used the most?
with used as (
    select *, hours_within(started_at, counted_until, $since, $until) as hours
    from runs
)
select pool, owner, acct_group, round(sum(cores * hours), 2) as core_hours,
    round(sum(gpus * hours), 2) as gpu_hours
from used
where hours > 0
group by pool, owner, acct_group
order by sum(cores * hours) desc, owner
limit $limit

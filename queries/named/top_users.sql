-- Who used the most?
with used as (
    select *, overlap(
        started_at, counted_until, time_or($since, the_beginning()), time_or($until, the_end())
    ) / 3600 as hours
    from runs
)
select pool, owner, acct_group, round(sum(cores * hours), 2) as core_hours,
    round(sum(gpus * hours), 2) as gpu_hours
from used
where hours > 0
group by pool, owner, acct_group
order by sum(cores * hours) desc, owner
limit $limit

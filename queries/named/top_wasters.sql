-- Who wastes most, and on what?
with used as (
    select *, hours_within(seconds_after(ended_at, -wasted_seconds), ended_at, $since, $until)
        as hours
    from runs
)
select pool, owner, wasted_on, count(*) as runs, round(sum(cores * hours), 2) as core_hours
from used
where wasted_on is not null and hours > 0
group by pool, owner, wasted_on
order by sum(cores * hours) desc, owner
limit $limit

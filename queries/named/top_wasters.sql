-- Who wastes most, and on what?
with used as (
    select *, wasted_hours_within(
        wasted_seconds, counted_until, time_or($since, the_beginning()), time_or($until, the_end())
    ) as hours
    from runs
)
select pool, owner, wasted_on, count(*) as runs, round(sum(cores * hours), 2) as core_hours
from used
where wasted_on is not null and hours > 0
group by pool, owner, wasted_on
order by sum(cores * hours) desc, owner
limit $limit

-- Mean cores in use in each step of time, of the table `outcome`.
with steps as (
    select
        cores, greatest(started_at - $since, 0) / $step as start,
        (least(ended_at, $until) - $since) / $step as finish,
        unnest(range(floor(start)::bigint, ceil(finish)::bigint)) as step
    from outcome
    where started_at < $until
)

select step, sum(cores * (least(finish, step + 1) - greatest(start, step))) as cores
from steps
group by step
order by step;

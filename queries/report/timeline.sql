-- Mean cores in use, by step of time and by top-level group. One group's report shows its
-- subgroups.
with pieces as (
    select
        acct_group,
        cores,
        greatest(epoch(started_at), epoch($since)) - epoch($since) as start,
        least(epoch(counted_until), epoch($until)) - epoch($since) as finish,
        unnest(range(floor(start / $step)::bigint, ceil(finish / $step)::bigint)) as step
    from period_runs
    where hours > 0 and flocked_to is null
),

means as (
    select
        step,
        acct_group as own_group,
        sum(cores * (least(finish, (step + 1) * $step) - greatest(start, step * $step)))
            / least($step, epoch($until) - epoch($since) - step * $step) as cores
    from pieces
    group by step, acct_group
),

shown as (
    select
        *, coalesce(ancestry(member)[coalesce(len(ancestry(reported)), 0) + 1], member)
            as acct_group
    from members
)

select report, step, acct_group, sum(cores) as cores
from means
join shown on own_group is not distinct from member
group by all
order by step, acct_group;

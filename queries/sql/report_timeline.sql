-- Mean cores in use, by step of time and by top-level group. One group's report shows its
-- subgroups.
with groups as (
    select
        acct_group,
        coalesce(ancestry(acct_group)[coalesce(len(ancestry($group)), 0) + 1], acct_group)
            as shown_as
    from (select distinct acct_group from period_runs)
    where is_within(acct_group, $group)
),

pieces as (
    select
        shown_as as acct_group,
        cores,
        greatest(epoch(started_at), epoch($since)) - epoch($since) as start,
        least(epoch(counted_until), epoch($until)) - epoch($since) as finish,
        unnest(range(floor(start / $step)::bigint, ceil(finish / $step)::bigint)) as step
    from period_runs
    join groups on period_runs.acct_group is not distinct from groups.acct_group
    where hours > 0
)

select
    step,
    acct_group,
    sum(cores * (least(finish, (step + 1) * $step) - greatest(start, step * $step)))
        / least($step, epoch($until) - epoch($since) - step * $step) as cores
from pieces
group by step, acct_group
order by step, acct_group;

select
    owner, acct_group,
    sum(cores * overlap(started_at, counted_until, $since, $until)) / 3600 as core_hours,
    count(*) as runs, count(*) filter (is_failure(wasted_on)) as failures,
    count(*) over () as total
from group_runs
where is_within(acct_group, $name)
group by owner, acct_group
order by core_hours desc, owner, acct_group
limit $most offset $skip;

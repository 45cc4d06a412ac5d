select
    owner, acct_group,
    sum(cores * overlap(started_at, counted_until, $since, $until)) / 3600 as core_hours,
    count(*) as runs, count(*) filter (is_failure(wasted_on)) as failures,
    max(core_hours) over () as most_core_hours, count(*) over () as total
from run_details
where pool = $pool and counted_until >= $since and coalesce(started_at, counted_until) < $until
    and is_within(acct_group, $name)
group by owner, acct_group
having is_seen(owner, acct_group)
order by core_hours desc, owner, acct_group
limit $most offset $skip;

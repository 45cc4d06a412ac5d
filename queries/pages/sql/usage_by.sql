-- One row per user, group or machine with runs that the viewer sees. A group has its subgroups'.
select
    name, sum(cores * hours) as core_hours, count(*) as runs,
    count(*) filter (is_failure(wasted_on) and ended_at < $until) as failures
from (
    select *, unnest(
        case $kind when 'user' then [owner] when 'machine' then [machine]
            else ancestry(acct_group) end
    ) as name
    from period_runs
    where share > 0 and flocked_to is null and is_seen(owner, acct_group)
)
group by name;

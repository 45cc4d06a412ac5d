-- One row per report and group that counts in it. Reports are numbered as in the list $groups,
-- where NULL stands for the whole pool.
create temp table members as
with reports as (
    select unnest(range(len($groups))) as report, unnest($groups::varchar[]) as reported
),

groups as (
    select acct_group from period_usage
    union select acct_group from period_shares
    union select null
)

select report, reported, acct_group as member
from reports join groups on is_within(acct_group, reported);

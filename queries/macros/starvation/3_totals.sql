-- One row per group of the table `given`, which has episodes: how long it starved between two
-- times, and why.
create or replace macro starvation_totals(given, since, until) as table
with causes as (
    select
        pool, acct_group, cause, count(*) as episodes, bool_or(ended_at is null) as is_starving,
        sum(overlap(started_at, last_starved_at, since, until)) / 3600 as hours
    from query_table(given)
    group by all
)

select
    pool, acct_group, sum(episodes)::bigint as episodes, bool_or(is_starving) as is_starving,
    sum(hours) as hours, first(cause order by hours desc, cause) as main_cause,
    map(
        list(cause order by hours desc, cause) filter (hours > 0),
        list(hours order by hours desc, cause) filter (hours > 0)
    ) as hours_by_cause
from causes
group by all;

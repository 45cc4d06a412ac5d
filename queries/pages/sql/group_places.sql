-- One row per pool of a group, and when it was last heard of.
with mentions as (
    select pool, started_at as time from derived_group_cycles where acct_group = $name
    union all
    select pool, time
    from (select pool, acct_group, max(last_known_at) as time from job_details group by all)
    where is_within(acct_group, $name)
)

select pool, epoch(max(time)) as last_at from mentions group by pool order by pool;

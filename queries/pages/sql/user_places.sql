-- One row per pool of a user, and when they were last heard of.
-- A job that is still queued is always news.
with mentions as (
    select
        pool,
        if(finished_at is null and is_superseded is not true, 'inf', epoch(last_known_at)) as time
    from job_details
    where owner = $name and is_seen(owner, acct_group)
    union all
    -- A central manager alone knows a user only by their requests.
    select pool, epoch(time)
    from derived_requests
    where is_seen($name, null)
        and pool not in (select distinct pool from derived_jobs where owner = $name)
        and submitter in (
            select submitter from (select distinct submitter, acct_group from derived_requests)
            where login_in(submitter, acct_group) = $name
        )
)

select pool, max(time) as last_at from mentions group by pool order by pool;

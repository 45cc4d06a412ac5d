-- One row per group and cause: how long its jobs waited in the period, added up over the jobs.
-- Whole hours come from the stored totals. Those ignore `admin_logs_only` and group rules, so they
-- are not used with either.
with stored_hours as materialized (
    select
        pool, hour_start(greatest(first_hour, hour_of($since - interval 1 microsecond) + 1))
            as stored_from,
        hour_start(least(last_hour + 1, hour_of($until))) as stored_until
    from derived_totalled
    where stored_from < stored_until and not admin_logs_only()
        and pool not in (select ruled_pool from ruled_groups)
),

the_rest as materialized (
    from (
        select
            *, if(is_before, $since, stored_until) as part_from,
            if(is_before, coalesce(stored_from, $until), $until) as part_until
        from job_states_between($since, $until)
        left join stored_hours using (pool), (values (true), (false)) as side(is_before)
        where is_asked_for(pool, owner) and is_within(acct_group, $only_group::varchar)
    )
    where started_at < part_until and counted_until > part_from
),

hours as (
    from waiting_by_hour('the_rest')
    union all
    select total.* from derived_waiting as total join stored_hours using (pool)
    where hour_start(hour) >= stored_from and hour_start(hour) < stored_until
        and is_asked_for(pool, owner) and is_within(acct_group, $only_group::varchar)
)

select pool, acct_group, cause, sum(microseconds) / 3.6e9 as job_hours
from hours
group by all
order by pool, acct_group, job_hours desc, cause;

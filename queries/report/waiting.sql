-- One row per group and cause: how long its jobs waited in the period, added up over the jobs.
select
    pool, acct_group, cause,
    fsum(overlap(started_at, counted_until, $since, $until)) / 3600 as job_hours
from waits_between($since, $until)
where pool = coalesce($pool, pool) and ($user::varchar is null or owner = $user)
group by all
having job_hours > 0
order by pool, acct_group, job_hours desc, cause;

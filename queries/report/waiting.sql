-- One row per group and cause: how long its jobs waited in the period, added up over the jobs.
with stretches as (
    from job_states_between($since, $until)
    where is_asked_for(pool, owner) and is_within(acct_group, $only_group::varchar)
)

select
    pool, acct_group, why.cause as cause,
    fsum(epoch(holds_until) - epoch(time)) / 3600 as job_hours
from wait_pieces('stretches', $since, $until)
group by all
having job_hours > 0
order by pool, acct_group, job_hours desc, cause;

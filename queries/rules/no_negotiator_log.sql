with times as (
    select pool, time from stored_jobs union all select pool, time from stored_history
)

select distinct pool, pool as subject, null as evidence
from times
anti join (from stored_negotiator where kind = 'cycle_finished' and time between $since and $until)
    using (pool)
where time between $since and $until
order by pool;

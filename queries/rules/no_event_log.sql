-- A schedd of which only the census tells, or its history, or both.
with seen as (
    select pool, schedd from derived_log_spans
    where family = 'history' and last_at >= $since and first_at <= $until
    union
    select pool, schedd from derived_queued where last_seen >= $since and since <= $until
)

select
    pool, schedd as subject, null as evidence,
    pool in (select pool from derived_censuses where time between $since and $until) as has_census
from seen
anti join (from derived_log_spans where family = 'jobs' and last_at >= $since) using (pool, schedd)
order by pool, schedd;

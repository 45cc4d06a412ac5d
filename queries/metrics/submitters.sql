-- The submitters in each pool's latest census: those that starve, hold or want most.
with latest as (
    select pool, max(time) as time from derived_censuses
    where failure is null and time between to_timestamp($at - 900) and to_timestamp($at)
    group by pool
),

starving as (
    select pool, submitter, seconds, cause as starved_of
    from starved_users_between(to_timestamp($at - 7 * 86400), to_timestamp($at))
    where ended_at is null
)

select
    pool, left(submitter, $label_length) as submitter, priority, factor, used, wanted,
    coalesce(seconds, 0) as starvation_seconds, starved_of
from (from derived_priorities where last_seen >= to_timestamp($at - 900))
join latest using (pool)
left join starving using (pool, submitter)
where time between since and last_seen and (used > 0 or wanted > 0)
qualify row_number() over (
    partition by pool order by starvation_seconds desc, used + wanted desc, submitter
) <= $most;

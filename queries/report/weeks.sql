-- The ISO weeks that have data.
with times as (
    select pool, unnest([first_at, last_at]) as time
    from derived_log_spans
    where family = 'history'
        or (family = 'jobs' and (origin = 'event_log' or not admin_logs_only()))
    union all
    select pool, time from derived_landmarks where kind = 'cycle_finished'
)

select distinct strftime(timezone($zone, time), '%G-W%V') as week
from times
where pool = coalesce($pool, pool)
order by week;

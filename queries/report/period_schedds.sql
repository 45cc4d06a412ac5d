-- How far the data reaches, for each access point that has any in this period or the one before.
create temp table period_schedds as
with times as (
    select pool, schedd, unnest([first_at, last_at]) as time from job_log_spans
    union all
    select pool, schedd, unnest([first_queued_at, first_at, last_at])
    from derived_log_spans where family = 'history'
)

select pool, schedd, epoch(min(time)) as first, epoch(max(time)) as last
from times
where pool = coalesce($pool, pool)
group by all
having max(time) >= $before and min(time) < $until;

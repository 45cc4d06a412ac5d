-- The ISO weeks that have data. Every zone's weeks begin on a quarter of an hour.
with times as (
    select pool, time from trusted_jobs
    union all
    select pool, time from stored_history
    union all
    select pool, time from stored_negotiator where kind = 'cycle_finished'
),

quarters as (
    select distinct epoch_ms(time) // 900000 as quarter
    from times where pool = coalesce($pool, pool)
)

select distinct strftime(timezone($zone, to_timestamp(quarter * 900)), '%G-W%V') as week
from quarters
order by week;

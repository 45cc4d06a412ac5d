-- The spans of days that are archived together. Each step has a cost that grows with the archive.
with days as (
    select time::date as day, count(*) as events from raw_{family} where time < $before group by day
),

numbered as (
    select day, (row_number() over in_order // 50, sum(events) over in_order // 1000000) as span
    from days
    window in_order as (order by day)
)

select min(day)::timestamptz as since, least((max(day) + 1)::timestamptz, $before)
from numbered
group by span
order by since;

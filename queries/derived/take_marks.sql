-- The next marks of the wanted part: from the earliest, for as long a time as holds the wanted
-- number of stored events.
create or replace temp table due as
with marks as not materialized (from derived_marks where part = getvariable('wanted').part),

hours as (
    select hour, sum(sum(events)) over (order by hour) as events_so_far
    from derived_log_spans
    where hour >= (select hour_of(min(first_at)) from marks)
    group by hour
)

from marks
where key in (
    select key
    from marks
    where hour_of(first_at) <= (
        select coalesce(min(hour), 1e12)
        from hours where events_so_far > getvariable('wanted').events
    )
);

delete from derived_marks
where part = getvariable('wanted').part and key in (select key from due);

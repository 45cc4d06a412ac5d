-- The next marks of the wanted part and lane: from the earliest, for as long a time as holds the
-- wanted number of stored events.
set variable marked_until = (
    select coalesce(to_timestamp(3600 * (min(hour) + 1)), the_end())
    from (
        select hour, sum(sum(events)) over (order by hour) as events_so_far
        from derived_log_spans
        where hour >= getvariable('wanted').first_hour
        group by hour
    )
    where events_so_far > getvariable('wanted').events
);

-- Later marks of the same keys would repeat the work, but a search of all would grow with each day.
create or replace temp table due as
with marks as not materialized (
    select rowid as mark, *
    from derived_marks
    where part = getvariable('wanted').part
        and first_at < seconds_after(getvariable('marked_until'), 2 * 86400)
)

from marks
where key in (
    select key
    from marks
    where first_at < getvariable('marked_until')
        and hash(cluster_id) % getvariable('wanted').lanes = getvariable('wanted').lane
);

delete from derived_marks where rowid in (select mark from due);

-- The next marks of a part and lane: from the earliest, for as long a time as holds the wanted
-- number of the events that the part reads. Jobs that wait write no events, so the part `waiting`
-- is also limited in hours.
set variable marked_until = (
    select coalesce(
        hour_start(least(min(hour) + 1, if($part = 'waiting', $first_hour + 240, null))), the_end()
    )
    from (
        -- The part `blockers` reads only a few of the jobs' events.
        select hour, sum(sum(if($part = 'blockers' and family = 'jobs', events / 10, events)))
            over (order by hour) as events_so_far
        from derived_log_spans
        where hour >= $first_hour
            and case $part
                when 'jobs' then family in ('jobs', 'history')
                when 'cycles' then family = 'negotiator'
                when 'scripts' then family = 'dagman'
                when 'census' then family = 'census'
                when 'dags' then family = 'dagman'
                else true
            end
        group by hour
    )
    where events_so_far > $events
);

create or replace temp table due as
select rowid as mark, * from derived_marks
where part = $part and is_put_aside is null and key in (
    select key from derived_marks
    where part = $part and is_put_aside is null and first_at < getvariable('marked_until')
        and hash(cluster_id) % $lanes::ubigint = $lane
);

-- A job id that is used again brings marks of other days, each of a few events. Those count too.
select 1 from due having count(*) > $events / 4 / $lanes;

delete from due where key in (
    select key
    from (
        select key, min(first_at) as first_at, count(distinct hour_of(first_at) // 24) as days
        from due group by key
    )
    qualify sum(days) over (order by first_at, key) - days >= $events / 4 / $lanes
);

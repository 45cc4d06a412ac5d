-- The last time that has data. A date far ahead in a user's log does not count.
with trusted as (
    select greatest(
        (select time from stored_jobs where origin = 'event_log' order by time desc limit 1),
        (select time from stored_negotiator order by time desc limit 1),
        (select time from stored_history order by time desc limit 1)
    ) as latest
),

users as (
    select time
    from (select time from stored_jobs union all select time from stored_dagman)
    where time > (select coalesce(latest, the_beginning()) from trusted)
        and time <= (select greatest(to_timestamp($now), latest) + interval 1 day from trusted)
)

select epoch(greatest(latest, (select max(time) from users))) as latest from trusted;

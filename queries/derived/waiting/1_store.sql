create or replace temp table due_hours as select distinct pool, key::bigint as hour from due;

set variable chunk = (
    select chunk_between(hour_start(min(hour)), hour_start(max(hour) + 1)) from due_hours
);

delete from derived_waiting
where hour between hour_of(getvariable('chunk').since) and hour_of(getvariable('chunk').until)
    and (pool, hour) in (select (pool, hour) from due_hours);

insert into derived_waiting by name
with believed as (
    select *, acct_group as negotiated_group from derived_waits
    where by_admin_logs is not true and started_at < getvariable('chunk').until
        and (ended_at >= getvariable('chunk').since or ended_at is null)
),

hourly as materialized (
    select * exclude (hour), hour_start(hour) as part_from, hour_start(hour + 1) as part_until
    from (
        select *, unnest(hours_of(
            greatest(started_at, getvariable('chunk').since),
            least(counted_until, getvariable('chunk').until)
        )) as hour
        from with_counted_until('believed')
    )
    semi join (
        from due_hours join derived_totalled using (pool)
        where hour between first_hour and last_hour
    ) using (pool, hour)
)

from waiting_by_hour('hourly') order by hour;

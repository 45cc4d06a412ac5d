-- The times that cut the period into parts, in each of which about $at_once waits begin.
-- They only bound the memory, and change no cause.
with minutes as (
    select
        second_of(started_at) // 60 as minute,
        (sum(count(*)) over (order by minute) - count(*)) // $at_once as part
    from derived_waits
    where started_at >= $since and started_at < $until
    group by minute
)

select to_timestamp(60 * min(minute)) as cut from minutes where part > 0 group by part order by cut;

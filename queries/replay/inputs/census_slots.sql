-- One row per slot that a census saw, as it last was, with the times at which it came and went.
with censuses as (
    select min(time) as first_at from derived_censuses
    where pool = $pool and part = 'machines' and failure is null and time >= $since
        - interval 1 hour
),

edges as (
    select
        machine, unnest([if(since <= first_at, $since, since), until]) as time,
        unnest([1, -1]) as sign
    from machines, censuses
    where pool = $pool and state in ('claimed', 'unclaimed') and since < $until
        and coalesce(until > $since, true)
),

switches as (
    select machine, list(epoch(time) order by time) as switches
    from (select machine, time from edges where time < $until group by all having sum(sign) != 0)
    group by machine
),

slots as (
    select name, machine, arg_max(digest, last_seen) as digest, unnest(arg_max(size, last_seen))
    from replay_census
    where kind = 'slot_seen' and digest in (select digest from replay_census where ad is not null)
    group by name, machine
)

select * replace (coalesce(switches, []) as switches)
from slots left join switches using (machine)
order by machine, name;

-- One row per period, user, resource and price: how much is charged, and what that rests on.
with charged as (
    select *, cores * seconds / 3600 as held, resource = 'core_hour' as is_cores
    from charges($tariff)
)

select
    period, pool, acct_group, owner, resource, price,
    coalesce(sum(measure), 0) as measure,
    -- To name usage that has no price.
    min((epoch(greatest(started_at, since)), machine)) filter (measure > 0) as first_use,
    {
        used: fsum(held) filter (is_cores),
        not_charged: fsum(cores * free_seconds / 3600) filter (is_cores),
        estimated: fsum(held) filter (is_cores and estimated),
        confirmed: fsum(held) filter (is_cores and confirmed),
        still_running: fsum(held) filter (is_cores and ended_at is null),
        users_word_only: fsum(held) filter (is_cores and users_word_only),
        memory_unknown: fsum(held) filter (size is null)
    } as basis
from charged
group by period, pool, acct_group, owner, resource, price
order by period, pool, acct_group, owner, resource, price;

-- One row per group: the core-hours that its jobs used in other pools.
select
    pool, acct_group,
    {flocked: fsum(cores * overlap(started_at, counted_until, $since, $until)) / 3600} as basis
from runs
where flocked_to is not null and counted_until > $since and started_at < $until
group by all
order by all;

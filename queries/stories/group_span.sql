-- From a week before the group was last named, in each of its pools.
with pools as (
    select max(last_at) as last_at
    from group_mentions
    where acct_group = $name and pool = coalesce($pool, pool)
    group by pool
)

select
    least(min(last_at), to_timestamp(coalesce($latest, 0))) - interval 7 days as since,
    to_timestamp(coalesce($latest, 0) + 1) as until
from pools;

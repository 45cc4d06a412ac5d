-- From a week before the group was last named, in each of its pools.
with pools as (
    select max(last_at) as last_at
    from group_mentions
    where acct_group = $name and pool = coalesce($pool, pool)
    group by pool
)

select least(min(last_at), to_timestamp($latest)) - interval 7 days as since from pools;

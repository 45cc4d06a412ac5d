-- One row per pool of a machine, and when it was last heard of.
-- A run that is still going is always news.
with mentions as (
    select pool, coalesce(epoch(ended_at), 'inf') as time
    from as_settings_have('derived_runs')
    where machine = $name and is_seen(owner, acct_group)
    union all
    select pool, epoch(time)
    from derived_requests
    where ends_with(slot, $name) and machine_of(slot) = $name and is_seen(null, null)
    union all
    select pool, epoch(last_seen) from derived_machines
    where machine = $name and is_seen(null, null)
    union all
    select pool, epoch(time) from claim_failures where machine = $name and is_seen(null, null)
)

select pool, max(time) as last_at from mentions group by pool order by pool;

select 1 from derived_group_cycles
where is_capped and used_cores >= quota_cores + 1 and started_at >= $since limit 1;

-- A group can hold its last job's cores beyond its quota by right. It takes more to be a finding.
with excesses as (
    select
        pool, acct_group, quota_cores, used_cores, started_at as time, source, source_offset,
        least(epoch(lead(started_at) over logged) - epoch(started_at), episode_gap_seconds())
            as seconds,
        is_capped and used_cores >= quota_cores + 1 as is_over,
        -- Usage that is only slow to fall, as after a quota was lowered, is no fault.
        is_over and used_cores > lag(used_cores) over logged as has_grown
    from derived_group_cycles
    where complete and is_capped and started_at between $since and $until
    window logged as (partition by pool, acct_group order by started_at)
),

groups as materialized (
    select
        pool, acct_group, sum(seconds) filter (is_over) as seconds,
        sum((used_cores - quota_cores) * seconds) filter (is_over) / 3600 as cost,
        arg_max({used: used_cores, quota: quota_cores}, used_cores - quota_cores) as worst,
        min(time) filter (is_over) as first_at, max(time) filter (is_over) as last_at,
        max(time) filter (has_grown) as changed_at, arg_max(is_over, time) as is_ongoing,
        [arg_max(
            line(excesses, format('quota {}, using {}', number(quota_cores), number(used_cores))),
            used_cores - quota_cores
        )] as evidence
    from excesses
    group by pool, acct_group
    having changed_at is not null
)

select *, acct_group as subject, whatif_command(pool, $since, $until) as whatif
from groups
where worst.used - worst.quota >= (
    select max(cores) from run_details as run
    where run.pool = groups.pool and is_within(run.acct_group, groups.acct_group)
        and is_on_dynamic_slot and counted_until >= first_at and started_at <= last_at
) and seconds > 0
order by cost desc, acct_group;

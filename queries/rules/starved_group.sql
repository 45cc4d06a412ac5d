select 1 from period_starvation where seconds >= 60 limit 1;

with lasting as materialized (from period_starvation where seconds >= 60),

-- The one that goes on, or else the worst.
episodes as materialized (
    select
        *,
        deficit_core_seconds / 3600 as core_hours_short,
        sum(deficit_core_seconds * overlap(started_at, last_starved_at, $since, $until) / seconds)
            over own / 3600 as cost,
        min(started_at) over own as first_at,
        max(last_starved_at) over own as last_at,
        max(started_at) over own as changed_at
    from lasting
    window own as (partition by pool, acct_group)
    qualify row_number() over (
        own order by ended_at is not null, deficit_core_seconds desc, seconds desc, started_at
    ) = 1
),

-- A parent is over its quota only through its subgroups, so it is own usage that counts.
excesses as (
    select episodes.pool, episodes.acct_group, other.acct_group as holder,
        max(own_used_cores - quota_cores) as cores
    from episodes
    join (from derived_group_cycles where started_at >= getvariable('episodes_began')) as other
        on other.pool = episodes.pool and other.started_at between episodes.started_at
            and last_starved_at
    where other.acct_group != episodes.acct_group and own_used_cores - quota_cores >= 1
        and episodes.cause = 'pool_full'
    group by all
),

holders as (
    select pool, acct_group,
        list({name: holder, cores: cores} order by cores desc, holder) as holders
    from excesses
    group by all
),

copies as materialized (
    from stored_negotiator
    where time between getvariable('episodes_began') and $until
        and kind in ('group_quota', 'group_turn', 'rejection')
        and time in (select started_at + to_seconds(range) from episodes, range(61))
),

first_lines as (
    select episodes.pool, episodes.acct_group,
        list(negotiator_line(e) order by place)[:4] as evidence
    from episodes
    join negotiator_lines('copies') as e
        on e.pool = episodes.pool
            and lower(coalesce(e.acct_group, claimed_group(submitter))) = lower(episodes.acct_group)
        and e.time between started_at and started_at + interval 1 minute
    group by all
)

select
    *, acct_group as subject, time_text(started_at) as since, ended_at is null as is_ongoing,
    cause as shared_cause, whatif_command(pool, $since, $until) as whatif
from episodes
join starvation_totals('lasting', $since, $until) using (pool, acct_group)
left join holders using (pool, acct_group)
left join first_lines using (pool, acct_group)
left join (
    select pool, acct_group, arg_max(quota_cores, started_at) as quota_cores,
        max(least(demand_cores, pool_cores / 4)) as asked_cores, max(pool_cores) as pool_cores
    from derived_group_cycles semi join episodes using (pool, acct_group)
    where started_at between $since and $until
    group by all
) using (pool, acct_group)
left join (
    select pool, acct_group, min(upper(regexp_extract(blocked_by, '[\w.]+'))) as limit_name
    from blockers where cause = 'concurrency_limit' and until >= $since and since < $until
    group by all
) using (pool, acct_group)
order by cost desc, seconds desc, acct_group;

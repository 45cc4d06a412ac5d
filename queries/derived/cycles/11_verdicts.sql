-- Verdicts are merged within an hour, so whole hours are derived again.
create or replace temp table verdict_hours as
select
    pool, to_timestamp(since // 3600 * 3600) as since,
    to_timestamp((until // 3600 + 1) * 3600) as until
from due_stretches;

set variable chunk = (
    select chunk_between(min(since), seconds_after(max(until), longest_cycle_seconds()))
    from verdict_hours
);

delete from derived_verdicts as verdict using verdict_hours as due
where is_in_chunk(first_cycle_at) and verdict.pool = due.pool
    and first_cycle_at >= since and first_cycle_at < until;

insert into derived_verdicts by name
with cycles as materialized (
    select
        pool, cycle_id, started_at, source, source_offset,
        row_number() over (partition by pool order by place) as cycle_number
    from derived_cycles join verdict_hours using (pool)
    where is_in_chunk(started_at) and started_at >= since and started_at < until
),

groups as materialized (
    select
        cycle_id, acct_group, own_demand_cores > own_used_cores as has_demand,
        coalesce(limit_cores, quota_cores) - used_cores as room,
        has_demand and limit_cores < own_demand_cores and room < free_cores as limit_binds,
        case
            when not has_demand then null
            when stated_cause in ('no_quota', 'capped')
                and coalesce(limit_cores, 0) - own_used_cores < 1 then stated_cause
            when room < 1 then 'at_quota'
        end as group_witness
    from derived_group_cycles
    where is_in_chunk(started_at)
),

limits as materialized (from derived_submitter_limits where is_in_chunk(cycle_at)),

requests as (
    select
        cycle_id, schedd_address, cluster_id, proc_id, submitter, acct_group,
        bool_or(kind = 'match') as was_matched,
        sum(count_if(kind = 'match')) over (partition by cycle_id, acct_group) as group_matches,
        min(reason) filter (starts_with(reason, 'concurrency limit')) as at_concurrency_limit,
        min(reason) filter (is_slot_claimed(reason)) as slot_claimed,
        min(reason) filter (is_share_used(reason)) as share_used,
        coalesce(at_concurrency_limit, slot_claimed, share_used, min(reason)) as words
    from derived_requests
    where is_in_chunk(time)
    group by cycle_id, schedd_address, cluster_id, proc_id, submitter, acct_group
    -- A lone match says nothing of the jobs that still wait.
    qualify not was_matched or count(*) > 1
),

by_cycle as (
    -- A rejection gives only the first of its reasons, so the limits are looked at before it.
    select
        cycle_id, schedd_address, cluster_id, proc_id, submitter, requests.acct_group, behind,
        case
            when at_concurrency_limit is not null then 'concurrency_limit'
            when limits.cause = 'user_limit' then limits.cause
            when group_witness is not null then group_witness
            when limits.cause is not null then limits.cause
            when (was_matched or share_used is not null or group_matches >= room) and limit_binds
                then 'at_quota'
        end as held_by,
        case
            when was_matched then 'matched'
            when slot_claimed is not null then 'slot_claimed'
            when words = 'no match found' then 'no_free_slot'
            else 'rejected'
        end as witness,
        if(was_matched, at_concurrency_limit, words) as words
    from requests
    left join groups using (cycle_id, acct_group)
    left join limits using (cycle_id, submitter)
    union all by name
    select cycle_id, submitter, acct_group, behind, cause as held_by, 'submitter_turn' as witness
    from limits
    union all by name
    select cycle_id, acct_group, group_witness as held_by, 'quota_table' as witness
    from groups where has_demand
),

-- The cycle's number less the verdict's own is constant while cycle after cycle gives that verdict.
streaks as (
    select *, cycle_number - row_number() over same as streak
    from by_cycle join cycles using (cycle_id)
    window same as (
        partition by
            pool, schedd_address, cluster_id, proc_id, submitter, acct_group, witness, words,
            held_by, behind
        order by cycle_number
    )
)

select
    pool, schedd_address, cluster_id, proc_id, submitter, acct_group, witness, words, held_by,
    behind, min(started_at) as first_cycle_at, max(started_at) as last_cycle_at,
    arg_min(source, cycle_number) as source, arg_min(source_offset, cycle_number) as source_offset
from streaks
group by
    pool, schedd_address, cluster_id, proc_id, submitter, acct_group, witness, words, held_by,
    behind, streak, hour_of(started_at)
order by first_cycle_at;

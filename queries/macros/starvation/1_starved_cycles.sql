-- One row per group and cycle between the two times in which it starved, with the cause. That is
-- what the negotiator says of the group's turn, or else what blocked most of its requests.
create or replace macro starved_cycles(since, until) as table
with underserved as materialized (
    select standing.*, closed_at
    from group_standings as standing join derived_cycles using (cycle_id)
    where is_underserved and standing.started_at between since and until
),

votes as (
    select
        cycle_id, own.acct_group, cause, count(*) as rows,
        -- The ranks from no_match on tell apart one job's causes, and not a group's.
        least(rank, 6) as rank, witness != 'census' as is_logged,
        bool_and(about = 'group') as is_wide
    from underserved as own
    join (
        from derived_blockers
        -- These say why a job or its submitter got no more, and not why the group had too little.
        where about not in ('job', 'alike')
            and cause not in ('starting', 'next_cycle', 'group_limit', 'fair_share')
    ) as blocker
        on own.pool = blocker.pool and lower(own.acct_group) = lower(blocker.acct_group)
        and hour_of(started_at) = hour and blocker.until > started_at
        and blocker.since <= if(witness in ('failed_claim', 'schedd_line'), closed_at, started_at)
    join causes using (cause)
    group by all
),

judged as materialized (
    select
        underserved.*,
        coalesce(stated_cause, if(voted = 'user_limit', 'capped', voted), 'unknown') as cause
    from underserved
    left join (
        select cycle_id, acct_group,
            arg_min(cause, (rank, is_logged, is_wide, -rows, cause)) as voted
        from votes group by all
    ) using (cycle_id, acct_group)
),

-- A group that holds its quota's share of what is scarce makes others wait, and is no victim.
holders as (
    select cycle_id, judged.acct_group
    from (from judged where cause in ('memory_full', 'gpus_full')) as judged
    join (
        select *, if(is_on_dynamic_slot, memory_mb, 0) as dynamic_mb from sound_runs
        where started_at <= until and (ended_at >= since or ended_at is null)
    ) as run
        on judged.pool = run.pool and run.started_at <= judged.started_at
        and held_until(run) > judged.started_at
    group by cycle_id, judged.acct_group, quota_cores, used_cores, pool_cores, free_cores
    -- Where the job logs name no groups, the quota table may show that it holds everything.
    having used_cores >= pool_cores - free_cores or sum(if(cause = 'gpus_full', gpus, dynamic_mb))
            filter (is_within(run.acct_group, judged.acct_group))
        >= sum(if(cause = 'gpus_full', gpus, dynamic_mb)) * quota_cores / pool_cores
)

from judged anti join holders using (cycle_id, acct_group);

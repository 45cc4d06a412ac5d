create or replace macro job_day_of(e, at_time)
    as hash(e.pool, e.schedd_address, e.cluster_id, e.proc_id, second_of(at_time) // 86400);

-- The witness of the negotiator's verdicts. A limit is proven. A rejection does not say whether no
-- machine suits the job or those that do are busy, so that is inferred from the pool's load.
create or replace macro negotiator_blockers(since, until) as table
with days_cycles as materialized (from cycle_states(day_start(since, 0), day_start(until, 1))),

each_load as materialized (from cycle_loads('days_cycles', since, until)),

with_rooms as (
    from each_load left join cycle_rooms('each_load', since, until) using (pool, started_at)
),

-- While the quota table shows the pool full, one cycle is like the next.
loads as materialized (
    select
        pool, hour_of(started_at) as hour, min(started_at) as first_at, max(started_at) as last_at,
        max(holds_until) as holds_until, arg_min(load, started_at) as load
    from (
        select *, sum((not goes_on)::int) over (partition by pool order by started_at) as streak
        from (
            select *, load, coalesce(
                is_full and lag(is_full) over logged and lag(holds_until) over logged = started_at,
                false
            ) as goes_on
            from with_rooms as load
            window logged as (partition by pool order by started_at)
        )
    )
    group by pool, hour, streak
),

verdicts as materialized (
    select
        verdict.*, job_schedd as schedd, holds_until as last_holds_until,
        job_day_of(verdict, first_cycle_at) as job_day
    from derived_verdicts as verdict
    left join few('schedd_addresses') using (pool, schedd_address)
    left join days_cycles on verdict.pool = days_cycles.pool and last_cycle_at = started_at
    where first_cycle_at between day_start(since, 0) - interval 1 hour and day_start(until, 1)
),

jobs as materialized (
    select
        pool, schedd, cluster_id, proc_id, request_cpus, request_memory_mb, request_gpus,
        shape_of(request_cpus, request_memory_mb, request_gpus) as shape,
        hash(pool, schedd, cluster_id, shape) as alike, started_at is not null as has_run
    from derived_jobs
    where is_believed(by_admin_logs) and not is_superseded
        and cluster_id in (select cluster_id from verdicts)
),

-- If one of a cluster's jobs has run, those that ask for the same fit a machine too.
requests as (
    select *, coalesce(request_cpus, 1) as cpus, coalesce(request_memory_mb, 0) as memory_mb,
        coalesce(request_gpus, 0) as gpus, (
        alike in (select alike from jobs where has_run)
        or job_day in (select job_day from verdicts where witness = 'slot_claimed')
        or job_day in (
            select job_day_of(line, time) from derived_requests as line
            where kind = 'match' and time between day_start(since, 0) and day_start(until, 1)
        )
        or hash(pool, cluster_id, proc_id)
            in (select hash(pool, cluster_id, proc_id) from claim_failures)
    ) is true as fits
    from verdicts left join jobs using (pool, schedd, cluster_id, proc_id)
),

weighed as materialized (
    select
        requests.*, greatest(first_cycle_at, first_at) as started_at,
        least(holds_until, last_holds_until) as ended_at,
        load.is_full, load.is_on_static_slots,
        -- If the negotiator found only claimed slots to suit it, those with room do not.
        [
            r for r in load.rooms if holds(r.size, cpus, memory_mb, gpus)
                and not (witness = 'slot_claimed' and holds(r.free, cpus, memory_mb, gpus))
        ] as rooms,
        case
            when load.is_full then 'cores'
            when rooms is not null then lacking_on_slots(rooms, cpus, memory_mb, gpus)
            else lacking_in_pool(load, cpus, memory_mb, gpus, fits, share)
        end as lacks
    from requests
    join loads on requests.pool = loads.pool and hour_of(first_cycle_at) = hour
        and first_at <= last_cycle_at and last_at >= first_cycle_at
    cross join (select pool_full_share() as share)
),

judged as (
    select *, case
        when held_by = 'concurrency_limit' then held_by
        -- A busy pool hides that a job fits nothing, until it is turned away with room to spare.
        when witness = 'no_free_slot' and not fits and job_day in (
            select job_day from weighed
            where witness = 'no_free_slot' and held_by is null and lacks in ('nothing', 'size')
        ) then 'no_match'
        when held_by in ('user_limit', 'fair_share') then held_by
        when held_by in ('no_quota', 'capped') then 'group_limit'
        when is_full then 'pool_full'
        when held_by = 'at_quota' then 'group_limit'
        when witness = 'quota_table' then null
        when lacks = 'cores' or (witness = 'slot_claimed' and is_on_static_slots) then 'pool_full'
        when lacks = 'gpus' then 'gpus_full'
        -- The matches themselves raise the memory in use, so its peak says nothing after them.
        when lacks = 'memory' and (witness != 'matched' or rooms is not null) then 'memory_full'
        when lacks = 'one machine' then 'fragmented'
        when witness = 'matched' and lacks = 'nothing' then 'next_cycle'
        else 'unknown'
    end as cause
    from weighed
)

select
    pool, schedd, cluster_id, proc_id, without_domain(submitter) as submitter, acct_group, shape,
    case witness
        when 'quota_table' then 'group'
        when 'submitter_turn' then 'submitter'
        when 'matched' then 'alike'
        else 'job and alike'
    end as about,
    started_at as since, ended_at as until, cause, witness,
    case cause
        when 'fair_share' then without_domain(behind)
        when 'group_limit' then acct_group
        when 'concurrency_limit' then regexp_extract(words, 'limit (.*) reached', 1)
    end as blocked_by,
    case
        when cause = 'user_limit' then 'the submitter was at its ceiling'
        when cause = 'fair_share' then 'the submitter had its share'
        when cause = 'group_limit' then case held_by
            when 'no_quota' then 'the group has no quota'
            when 'capped' then 'a cap held the group back'
            else 'the group was at its limit'
        end
        when cause = 'pool_full' and is_full then 'the pool had no free cores'
        when cause = 'unknown' and words is not null then 'the negotiator said only: ' || words
        else coalesce(words, 'alike jobs were matched first')
    end as detail,
    cause in ('concurrency_limit', 'user_limit', 'fair_share', 'group_limit')
        or (cause = 'pool_full' and is_full is true) as proven,
    source, source_offset
from judged
where cause is not null and ended_at > since and started_at <= until;

-- One row per execution on a slot: those that events show, and those that only history does.
create or replace view runs as
with slot_jobs as materialized (from job_attributions where uses_slot(universe)),

histories as materialized (
    select
        job_id, history.*,
        to_timestamp(last_started) as last_started_at,
        -- A removed job may have stopped running long before it left the queue.
        greatest(0, if(
            status = 4,
            epoch(time) - last_started,
            least(epoch(time) - last_started, wall_seconds, last_wall_seconds)
        )) as last_seconds,
        run_user_seconds + run_system_seconds as last_cpu_seconds,
        case
            when status = 4 then 'completed'
            when is_by_policy(reason) then 'removed_by_policy'
            else 'removed'
        end as last_outcome
    from job_history as history
    join (select job_id, history_id from slot_jobs) on id = history_id
),

-- How far a schedd's data reaches. A date in one user's log must not lengthen others' runs.
horizons as (
    select pool, schedd,
        coalesce(max(last_at) filter (origin = 'event_log'), max(last_at)) as horizon
    from job_log_spans
    group by all
),

breaks as (
    select pool, schedd, started_at as broke_at, file_id,
        file_id in (
            select file_id from stored_jobs where kind = 'event_log_header' and origin = 'event_log'
        ) as hits_all
    from gaps
),

logged as materialized (
    select *, started_at is null or ended_at is null as is_partial from logged_runs
),

cut_off as (
    select job_id, node, min(broke_at) as broke_at
    from logged
    join slot_jobs using (job_id)
    join breaks using (pool, schedd)
    where ended_at is null and is_last and broke_at >= last_sign_at
        and (hits_all or breaks.file_id = last_file_id)
    group by all
),

superseded as (
    select job_id, true as is_superseded
    from slot_jobs
    semi join (from slot_jobs where is_first_with_id is not true)
        using (pool, schedd, cluster_id, proc_id)
    qualify lead(job_id)
        over (partition by pool, schedd, cluster_id, proc_id order by began_at, first_step, job_id)
        is not null
),

-- A run without an end is over, not going, if anything shows that its end was missed.
mended as (
    select
        ended_at is null and is_last and last_started_at <= last_sign_at + interval 2 seconds
            as history_has_end,
        case when ended_at is null then
            if(not is_last or history.id is not null or is_superseded, last_sign_at, broke_at)
        end as given_up_at,
        run.* replace (
            coalesce(
                started_at,
                if(
                    last_started_at <= coalesce(ended_at, last_sign_at) and is_last,
                    last_started_at, null
                ),
                first_sign_at
            ) as started_at,
            if(
                history_has_end, greatest(last_sign_at, last_started_at + to_seconds(last_seconds)),
                coalesce(ended_at, given_up_at)
            ) as ended_at,
            if(history_has_end, last_outcome, outcome) as outcome,
            if(history_has_end, history.exit_code, run.exit_code) as exit_code,
            if(history_has_end, history.signal, run.signal) as signal,
            if(history_has_end and run.node is null, last_cpu_seconds, cpu_seconds) as cpu_seconds
        )
    from (from logged where is_partial) as run
    left join histories as history using (job_id)
    left join superseded using (job_id)
    left join cut_off on run.job_id = cut_off.job_id and run.node is not distinct from cut_off.node
),

from_events as materialized (
    select
        *,
        case
            when not has_start then 'start_missing'
            when given_up_at is not null then 'end_missing'
            when outcome = 'lost' then 'contact_lost'
        end as estimate
    from (from logged where not is_partial union all by name from mended)
),

covered as (
    select
        job_id,
        count(*) / greatest(1, count(distinct node)) as runs,
        max(ended_at) as last_end,
        max(started_at) as last_start,
        sum(epoch(ended_at) - epoch(started_at)) / greatest(1, count(distinct node)) as seconds
    from from_events
    semi join histories using (job_id)
    group by job_id
),

uncovered as (
    select
        *,
        runs is null
            or (last_start < last_started_at - interval 2 seconds and last_end <= last_started_at)
            as lacks_last,
        wall_seconds - coalesce(seconds, 0) - if(lacks_last, last_seconds, 0) as earlier_seconds
    from histories
    left join covered using (job_id)
    where starts > coalesce(runs, 0) and last_started_at is not null
),

from_history as (
    select
        job_id,
        last_started_at as started_at,
        last_started_at + to_seconds(last_seconds) as ended_at,
        last_outcome as outcome,
        exit_code,
        signal,
        if(nodes > 1, null, slot) as slot,
        if(nodes > 1, null, machine_of(slot)) as machine,
        last_cpu_seconds as cpu_seconds,
        resident_kb / 1024 as used_memory_mb,
        suspended_seconds,
        nodes
    from uncovered
    where lacks_last
    union all by name
    -- History has only the total of a job's earlier runs, so they make one row.
    select
        job_id,
        to_timestamp(first_started) as started_at,
        to_timestamp(first_started + earlier_seconds) as ended_at,
        if(runs is null, total_user_seconds + total_system_seconds - last_cpu_seconds, null)
            as cpu_seconds,
        nodes
    from uncovered
    join (select job_id, submitted_at, began_at, last_known_at from slot_jobs) using (job_id)
    where earlier_seconds > 0
        and starts > coalesce(runs, 0) + lacks_last::int
        -- NumJobStarts can exceed the 001s of a complete log, so there must be a sign of loss.
        and (runs is null or submitted_at is null or lacks_last or exists (
            from breaks
            where (breaks.pool, breaks.schedd) = (uncovered.pool, uncovered.schedd)
                and broke_at between began_at and last_known_at
        ))
),

together as (
    from from_events
    union all by name
    select
        * exclude (nodes) replace (cpu_seconds / greatest(1, nodes) as cpu_seconds),
        'history_only' as estimate,
        unnest(if(nodes > 1, range(least(nodes, 10000)::bigint), [null])) as node
    from from_history
),

sized as (
    select
        pool, schedd, cluster_id, proc_id, owner, acct_group,
        together.* replace (
            coalesce(outcome, if(ended_at is null, 'running', 'unknown')) as outcome,
            coalesce(
                together.gpus, history.gpus,
                if(together.cores is null, slot_jobs.request_gpus, null), 0
            ) as gpus,
            coalesce(together.memory_mb, history.memory_mb) as memory_mb,
            coalesce(together.request_memory_mb, slot_jobs.request_memory_mb) as request_memory_mb,
            coalesce(together.source, slot_jobs.source) as source,
            coalesce(together.source_offset, slot_jobs.source_offset) as source_offset
        ),
        coalesce(together.cores, history.cores) as allocated_cores,
        coalesce(together.request_cores, slot_jobs.request_cores) as asked_cores,
        coalesce(ended_at, greatest(horizon, last_known_at)) as counted_until
    from together
    join slot_jobs using (job_id)
    left join (select job_id, cores, gpus, memory_mb from histories) as history using (job_id)
    left join horizons using (pool, schedd)
)

select
    pool,
    schedd,
    cluster_id,
    proc_id,
    node,
    owner,
    acct_group,
    machine,
    slot,
    coalesce(allocated_cores, asked_cores, 1) as cores,
    gpus,
    memory_mb,
    request_memory_mb,
    used_memory_mb,
    started_at,
    ended_at,
    counted_until,
    outcome,
    exit_code,
    signal,
    epoch(counted_until) - epoch(started_at) as wall_seconds,
    cpu_seconds,
    suspended_seconds + coalesce(epoch(counted_until) - epoch(suspended_since), 0)
        as suspended_seconds,
    case
        when outcome = 'completed' then if(exit_code != 0 or signal is not null, 'failed', null)
        when outcome not in ('running', 'unknown') and checkpointed is not true then outcome
    end as wasted_on,
    estimate is not null or allocated_cores is null as estimated,
    coalesce(
        estimate, case when allocated_cores is null
            then if(asked_cores is null, 'cores_assumed', 'cores_requested') end
    )
        as estimated_because,
    job_id,
    source,
    source_offset,
    coalesce(end_source, source) as end_source,
    coalesce(end_source_offset, source_offset) as end_source_offset
from sized;

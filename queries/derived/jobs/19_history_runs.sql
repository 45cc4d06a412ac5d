-- One row per run that only a job's last ad shows.
create or replace temp table history_runs as
with covered as (
    select
        job,
        count(*) / greatest(1, count(distinct node)) as runs,
        max(ended_at) as last_end,
        max(started_at) as last_start,
        sum(epoch(ended_at) - epoch(started_at)) / greatest(1, count(distinct node)) as seconds,
        bool_or(is_from_history) as has_epochs
    from mended_runs
    semi join last_runs using (job)
    group by job
),

uncovered as materialized (
    select
        *,
        not last_never_ran and (
            runs is null or (epoch(last_start) < last_started - 2 and last_end <= last_started_at)
        ) as lacks_last,
        wall_seconds - coalesce(seconds, 0) - if(lacks_last or last_never_ran, last_seconds, 0)
            as earlier_seconds
    from last_runs
    left join covered using (job)
    where starts > coalesce(runs, 0) and last_started_at is not null
)

select
    job,
    last_started_at as started_at,
    last_ended_at as ended_at,
    last_outcome as outcome,
    last_stopped_by as stopped_by,
    last_detail as stop_detail,
    to_timestamp(last_checkpoint) as checkpoint_at,
    true as is_last,
    last_cpu_seconds as cpu_seconds,
    resident_kb / 1024 as used_memory_mb,
    machine_of(slot) as machine,
    exit_code, signal, slot, suspended_seconds, nodes
from uncovered
where lacks_last
union all by name
-- History has only the total of a job's earlier runs, so they make one row.
select
    job,
    to_timestamp(first_started) as started_at,
    to_timestamp(first_started + earlier_seconds) as ended_at,
    if(runs is null, total_user_seconds + total_system_seconds - last_cpu_seconds, null)
        as cpu_seconds,
    -- What a completed job did not commit was lost.
    if(
        runs is null and status = status_completed() and committed_seconds > 0,
        greatest(0, least(earlier_seconds, wall_seconds - committed_seconds)), null
    ) as uncommitted_seconds,
    nodes
from uncovered
where earlier_seconds > 0
    and starts > coalesce(runs, 0) + lacks_last::int
    -- NumJobStarts can exceed the starts in a complete log, so there must be a sign of loss.
    and (runs is null or submitted_at is null or lacks_last or has_epochs or job in (
        select job from contradicted
    ) or exists (
        from derived_gaps as gap
        where (gap.pool, gap.schedd) = (uncovered.pool, uncovered.schedd)
            and gap.started_at between began_at and last_known_at
    ));

-- The believed runs, with what their events lack, and the runs that only epoch history has.
create or replace temp table mended_runs as
with candidates as materialized (
    select
        run.rowid as run_number, epoch.rowid as epoch_number, epoch,
        abs(epoch(coalesce(run.started_at, run.ended_at, first_sign_at))
            - epoch(if(run.started_at is null, written_at, epoch.started_at))) as distance
    from believed_runs as run
    join epochs as epoch using (job)
    where epoch(coalesce(run.started_at, first_sign_at, closed_at))
            <= epoch(written_at) + if(run.started_at is null, 30, 1)
        and epoch(coalesce(closed_at, last_sign_at)) >= shadow_started + if(has_start, 0, 2)
),

cut_off as (
    select run.rowid as run_number, min(gap.started_at) as broke_at
    from believed_runs as run
    join job_rows using (job)
    join derived_gaps as gap using (pool, schedd)
    where run.ended_at is null and is_last and gap.started_at >= last_sign_at
        and (is_in_event_log or gap.file_id = last_file_id)
    group by all
),

evidence as (
    select
        run.*, epoch, history, broke_at, is_superseded, first_started_at,
        ended_at is null and epoch is null and is_last
            and last_started <= epoch(last_sign_at) + 2 as history_has_end,
        -- The logs have something of each run that history counts, and this is the first of them.
        count(*) over lane >= starts and last_sign_at = min(last_sign_at) over lane as is_first
    from (select rowid as run_number, * from believed_runs) as run
    left join (
        select run_number, arg_min(epoch, (distance, epoch.started_at)) as epoch
        from candidates group by run_number
    ) using (run_number)
    left join cut_off using (run_number)
    left join (
        select
            job, last_started, starts, to_timestamp(first_started) as first_started_at,
            struct_pack(
                time, last_started_at, last_ended_at, last_outcome, last_stopped_by, last_detail,
                exit_code, signal, last_cpu_seconds
            ) as history
        from last_runs
    ) using (job)
    join (select job, is_superseded from job_rows) using (job)
    window lane as (partition by job, node)
),

mended as (
    select
        * exclude (epoch, history, first_started_at, is_first) replace (
            coalesce(
                started_at, epoch.started_at,
                if(
                    history.last_started_at <= coalesce(ended_at, last_sign_at) and is_last,
                    history.last_started_at, null
                ),
                if(is_first and first_started_at <= last_sign_at, first_started_at, null),
                first_sign_at
            ) as started_at,
            -- A run without an end is over, not going, if anything shows that its end was missed.
            coalesce(ended_at, epoch.ended_at, case
                when history_has_end
                    then greatest(least(last_sign_at, history.time), history.last_ended_at)
                when not is_last or history is not null or is_superseded then last_sign_at
                else broke_at
            end) as ended_at,
            if(history_has_end, history.last_outcome, coalesce(outcome, epoch.outcome)) as outcome,
            case
                when history_has_end then history.last_stopped_by
                when is_vague(stopped_by) and epoch.stopped_by != 'unknown' then epoch.stopped_by
                else coalesce(stopped_by, epoch.stopped_by)
            end as stopped_by,
            if(history_has_end, history.last_detail, coalesce(stop_detail, epoch.stop_detail))
                as stop_detail,
            if(history_has_end, history.exit_code, coalesce(exit_code, epoch.exit_code))
                as exit_code,
            if(history_has_end, history.signal, coalesce(signal, epoch.signal)) as signal,
            case
                when node is not null then cpu_seconds
                when history_has_end then history.last_cpu_seconds
                else coalesce(cpu_seconds, epoch.cpu_seconds)
            end as cpu_seconds,
            coalesce(checkpoint_at, epoch.checkpoint_at) as checkpoint_at,
            coalesce(if(is_from_users_logs, epoch.cores, null), cores, epoch.cores) as cores,
            coalesce(if(is_from_users_logs, epoch.gpus, null), gpus, epoch.gpus) as gpus,
            coalesce(memory_mb, epoch.memory_mb) as memory_mb
        ),
        abs(epoch(closed_at) - epoch(epoch.written_at)) <= 3
            and abs(epoch(evidence.started_at) - epoch(epoch.started_at)) <= 3 as agrees_with_epoch,
        epoch is not null as has_epoch,
        epoch.remote_pool
    from evidence
)

select
    *,
    case
        when outcome = 'lost' then 'contact_lost'
        when has_epoch then null
        when not has_start then 'start_missing'
        when ended_at is distinct from closed_at then 'end_missing'
    end as estimate
from mended
union all by name
select
    * exclude (shadow_started, written_at), machine_of(slot) as machine, true as is_from_history,
    if(outcome = 'lost', 'contact_lost', null) as estimate
from epochs
where rowid not in (select epoch_number from candidates);

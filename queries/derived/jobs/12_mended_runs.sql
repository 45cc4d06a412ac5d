-- One row per job that uses a slot and has an ad in history, with what that says of its last run.
create or replace temp table last_runs as
select
    *,
    to_timestamp(last_started) as last_started_at,
    -- A removed job may have stopped running long before it left the queue.
    greatest(0, if(
        status = 4,
        epoch(time) - last_started,
        least(epoch(time) - last_started, wall_seconds, last_wall_seconds)
    )) as last_seconds,
    to_timestamp(last_started + last_seconds) as last_ended_at,
    run_user_seconds + run_system_seconds as last_cpu_seconds,
    case
        when status = 4 then 'completed'
        when is_by_policy(reason) then 'removed_by_policy'
        else 'removed'
    end as last_outcome
from (
    select job, submitted_at, began_at, last_known_at, unnest(history)
    from due_job_rows
    where history is not null and uses_slot(universe)
);

-- The logged runs, with the starts and ends that their events lack.
create or replace temp table mended_runs as
with partial as (from logged_runs where started_at is null or ended_at is null),

cut_off as (
    select job, node, min(gap.started_at) as broke_at
    from partial as run
    join due_job_rows using (job)
    join derived_gaps as gap using (pool, schedd)
    where run.ended_at is null and is_last and gap.started_at >= last_sign_at
        and (is_in_event_log or gap.file_id = last_file_id)
    group by all
),

-- A run without an end is over, not going, if anything shows that its end was missed.
mended as (
    select
        ended_at is null and is_last and last_started <= epoch(last_sign_at) + 2 as history_has_end,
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
                history_has_end, greatest(last_sign_at, last_ended_at),
                coalesce(ended_at, given_up_at)
            ) as ended_at,
            if(history_has_end, last_outcome, outcome) as outcome,
            if(history_has_end, history.exit_code, run.exit_code) as exit_code,
            if(history_has_end, history.signal, run.signal) as signal,
            if(history_has_end and run.node is null, last_cpu_seconds, cpu_seconds) as cpu_seconds
        )
    from partial as run
    left join last_runs as history using (job)
    left join (select job, is_superseded from due_job_rows) using (job)
    left join cut_off on run.job = cut_off.job and run.node is not distinct from cut_off.node
)

select
    *,
    case
        when not has_start then 'start_missing'
        when given_up_at is not null then 'end_missing'
        when outcome = 'lost' then 'contact_lost'
    end as estimate
from (
    from logged_runs where started_at is not null and ended_at is not null
    union all by name
    from mended
);

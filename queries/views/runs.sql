-- One row per execution on a slot: those that events show, and those that only history does.
create or replace view run_details as
-- Some open runs are over, to judge by what has happened since.
with judged as (
    select
        *,
        epoch(horizon) - epoch(silent_since) > 3600 as is_lost,
        case
            when is_lost then silent_since
            when slot_taken_at is not null then slot_taken_at
            -- Had it gone on, the EventLog would have told of it.
            when last_known_at < event_log_since and is_from_users_logs then event_log_since
        end as given_up_at
    from as_settings_have('derived_runs')
    left join horizons using (pool, schedd)
    where ended_at is null
)

-- With the ended runs apart, a condition on their times reaches the table, and skips history.
select *, ended_at as counted_until, epoch(ended_at) - epoch(started_at) as wall_seconds
from as_settings_have('derived_runs')
where ended_at is not null
union all by name
select
    * replace (
        given_up_at as ended_at,
        if(given_up_at is null, outcome, if(is_lost, 'lost', 'unknown')) as outcome,
        if(given_up_at is null, stopped_by, 'unknown') as stopped_by,
        if(given_up_at is null, estimated_because, if(is_lost, 'contact_lost', 'end_missing'))
            as estimated_because
    ),
    coalesce(given_up_at, counts_until(started_at, last_known_at, horizon, last_sound_at))
        as counted_until,
    epoch(counted_until) - epoch(started_at) as wall_seconds
from judged;

create or replace view runs as
-- A job's own events seldom say why it was evicted, or what a starter died of. Daemons' logs may.
with told as (
    select
        job_id as told_job_id, started_at as told_start,
        arg_max(
            {cause: notice.stopped_by, detail: detail},
            (
                notice.stopped_by = 'start_failure', origin != 'negotiator_log',
                notice.stopped_by != 'system_error', time, notice.source_offset
            )
        ) as stop
    from (
        select unnest([hash(pool, cluster_id, proc_id), hash(pool, slot)]) as subject, *
        from derived_runs where is_vague(stopped_by)
    ) as run
    join (
        select if(cluster_id is null, hash(pool, slot), hash(pool, cluster_id, proc_id)) as subject,
            *
        from stop_notices where stopped_by != 'unknown'
    ) as notice using (subject)
    where epoch(time) between epoch(started_at) - 1 and epoch(ended_at) + 2
        and coalesce(run.schedd = notice.schedd, true)
            and coalesce(run.machine = notice.machine, true)
        -- An error cut the run short, whatever the negotiator had in store for it.
        and (run.stopped_by = 'unknown' or origin != 'negotiator_log')
    group by job_id, started_at
)

select
    pool, schedd, cluster_id, proc_id, node, owner, acct_group, machine, slot, cores, gpus,
    memory_mb, request_memory_mb, used_memory_mb, started_at, ended_at, counted_until, outcome,
    exit_code, signal, wall_seconds, cpu_seconds,
    suspended_seconds + greatest(0, epoch(counted_until) - epoch(suspended_since))
        as suspended_seconds,
    wasted_on,
    estimated_because is not null as estimated,
    estimated_because, job_id, source, source_offset, end_source, end_source_offset,
    wasted_seconds,
    if(is_vague(stopped_by), coalesce(stop.cause, stopped_by), stopped_by) as stopped_by,
    if(is_vague(stopped_by), coalesce(stop.detail, stop_detail), stop_detail) as stop_detail,
    confirmed,
    is_from_users_logs and not confirmed as users_word_only,
    if(flocker_id is null, nullif(remote_pool, ''), null) as flocked_to,
    request_disk_kb, used_disk_kb, checkpoints
from run_details
left join false_flockers on job_id = flocker_id and started_at = flocker_start
left join told on job_id = told_job_id and started_at = told_start;

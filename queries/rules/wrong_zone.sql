-- The zone is wrong where two records of one moment are whole quarters of an hour apart.
with records as not materialized (
    select
        pool, schedd, time, code, cluster_id, proc_id, name, source, source_offset, file_id, kind,
        origin, guessed, trigger_code, toe_time, global_job_id
    from stored_jobs
    where time between $since - interval 2 days and $until + interval 2 days
),

of_job_logs as (
    -- Some records give their time twice: as a local stamp, and in UTC.
    select
        pool, schedd, time, cluster_id, proc_id, source, source_offset, 'its UTC time' as against,
        epoch(time) - coalesce(toe_time, try_cast(split_part(global_job_id, '#', -1) as bigint))
            as error,
        origin
    from with_sample('records', $since, $until)
    where time between $since and $until and guessed is null
        and (code = ulog_terminated() or trigger_code = ulog_submit())
        -- A user's log may hold just one job, so it is not sampled.
        and (is_sampled or origin != 'event_log')
    union all
    select
        first.pool, first.schedd, first.time, cluster_id, proc_id, first.source,
        first.source_offset, 'the UTC time in its header', epoch(first.time) - epoch(header.time),
        first.origin
    from derived_landmarks as header
    join records as first using (file_id)
    where header.kind = 'event_log_header' and header.time between $since and $until
        and first.origin = 'event_log' and code != ulog_generic() and first.source_offset < 1000
        and guessed is null
    qualify first.source_offset = min(first.source_offset) over (partition by first.pool, file_id)
    union all
    select
        pool, schedd, time, cluster_id, proc_id, source, source_offset,
        coalesce('its copy in ' || other_source, 'the same record, read in another zone'),
        zone_error, origin
    from derived_surplus_copies
    where zone_error is not null and time between $since - interval 1 day
        and $until + interval 1 day
    union all
    select
        pool, schedd, submitted_at, cluster_id, proc_id, source, source_offset,
        'the UTC time in history', zone_error,
        if(by_admin_logs is false, 'user_log', 'event_log')
    from job_details
    where zone_error is not null and last_known_at >= $since and submitted_at < $until
),

files as materialized (
    select
        pool, schedd, source, is_match, min(origin) as origin, list(error) as errors,
        -- Only a record that is off shows the fault, and in a sound pool none is kept.
        arg_max(witness, (time, source_offset)) filter (abs(error) > 600) as latest
    from (
        select *, false as is_match from of_job_logs
        union all
        select *, null, true
        from matches_against_starts($since - interval 1 day, $until + interval 1 day)
    ) as witness
    group by pool, schedd, source, against, is_match
),

right_schedds as (
    select pool, schedd
    from files
    where not is_match
    group by all
    having abs(list_median(flatten(list(errors)))) <= 60
),

-- A factory's jobs are logged long after their queue time, so most of a file must agree.
wrong_files as (
    select pool, schedd, source, origin, latest, round(usual_error / 900) / 4 as hours
    from (select *, list_median(errors) as usual_error from files)
    where abs(hours) between 0.25 and 26 and abs(usual_error - hours * 3600) <= 60 and (
        not is_match
        -- A job starts soon after its match, but input can be slow to arrive. Where the job's own
        -- log is right, the negotiator's is at fault.
        or (
            len(errors) >= 3 and abs(usual_error) >= 3000
            and (pool, schedd) in (select (pool, schedd) from right_schedds)
        )
    )
)

select
    pool, schedd as subject, hours,
    count(distinct source) as file_count,
    bool_or(origin = 'event_log') as is_in_event_log,
    bool_or(origin is not null) as is_in_job_logs,
    list_sort(list(distinct source))[:3] as files,
    max(
        line(latest, format(
            'job {}.{} is {} s from {}', latest.cluster_id, latest.proc_id, number(latest.error),
            latest.against
        )),
        3
    ) as evidence
from wrong_files
group by pool, schedd, hours
order by pool, schedd, hours;

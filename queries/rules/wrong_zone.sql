-- Some records give their time twice: as a local stamp, and in UTC.
with records as not materialized (
    select pool, schedd, time, code, cluster_id, proc_id, name, source, source_offset, file_id,
        kind,
        origin, guessed, trigger_code, toe_time, global_job_id
    from stored_jobs
    where time between $since - interval 2 days and $until + interval 2 days
),

witnesses as not materialized (
    select *, epoch(time)
        - coalesce(toe_time, try_cast(split_part(global_job_id, '#', -1) as bigint)) as error
    from records
    where time between $since and $until and guessed is null
        and (code = ulog_terminated() or trigger_code = ulog_submit())
    union all
    select first.*, epoch(first.time - header.time)
    from (from records where kind = 'event_log_header' and time between $since and $until) as header
    join records as first using (file_id)
    where first.origin = 'event_log' and first.code != ulog_generic() and first.source_offset < 1000
        and first.guessed is null
),

shifted as (
    select pool, schedd, round(median(error) / 900) / 4 as hours, max(time) as time
    from witnesses
    where error is not null
    group by pool, schedd
    having hours != 0
)

select
    pool, schedd as subject, hours,
    [
        max(
            line(
                witnesses,
                format(
                    '{:03d} ({}.{}) {}, {} s from its UTC time', code, cluster_id, proc_id, name,
                    number(error)
                )
            )
        )
    ] as evidence
from shifted
join witnesses using (pool, schedd, time)
where error is not null
group by pool, schedd, hours
order by pool, schedd;

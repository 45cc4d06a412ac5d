-- Some records give their time twice: as a local stamp, and in UTC.
with witnesses as (
    select *, epoch(time)
        - coalesce(toe_time, try_cast(regexp_extract(global_job_id, '#(\d+)$', 1) as bigint))
        as error
    from raw_jobs
    where time between $since and $until and (code = 5 or trigger_code = 0)
    union all by name
    select first.*, epoch(first.time - header.time) as error
    from (
        select file_id, time
        from raw_jobs where kind = 'event_log_header' and time between $since and $until
    ) as header
    join (from raw_jobs where origin = 'event_log' and code != 8 and source_offset < 1000)
        as first using (file_id)
)

select
    pool, schedd as subject,
    round(median(error) / 900) / 4 as hours,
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
from witnesses
where error is not null and guessed is null
group by pool, schedd
having hours != 0
order by pool, schedd;

-- One row per stretch of log that is missing. One that the logs themselves reveal closes again
-- if the missing file is loaded.
create or replace view gaps as
with reported as (
    select nullif(pool, '') as pool, schedd, source, time as started_at, ended_at, reason, file_id
    from raw_pipeline
    where kind = 'gap'
),

event_logs as (
    select
        pool, schedd, source, time,
        sequence - lag(sequence) over rotated - 1 as missing,
        lag(file_id) over rotated as file_before
    from stored_jobs
    where kind = 'event_log_header' and origin = 'event_log'
    window rotated as (partition by pool, schedd order by time, sequence)
),

lost_event_logs as (
    select
        pool,
        schedd,
        source,
        (select max(time) from stored_jobs where file_id = file_before) as started_at,
        time as ended_at,
        format(
            'the sequence numbers show that {} rotated file(s) before it were never read', missing
        ),
        file_before
    from event_logs
    where missing > 0
),

lost_daemon_logs as (
    select
        pool,
        null,
        source,
        (
            select max(earlier.time)
            from stored_negotiator as earlier
            where (earlier.pool, earlier.origin) = (opened.pool, opened.origin)
                and earlier.time < opened.time
        ) as started_at,
        time as ended_at,
        'the end of the file that was rotated before it was never read',
        null
    from rotations_between(the_beginning(), the_end()) as opened
    where not follows_on
)

from reported
union all
from lost_event_logs
union all
from lost_daemon_logs where started_at is not null;

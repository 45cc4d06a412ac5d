-- One row per stretch of log that is missing. One that the logs themselves reveal closes again
-- if the missing file is loaded.
create or replace temp table current_gaps as
with reported as (
    select nullif(pool, '') as pool, schedd, source, time as started_at, ended_at, reason, file_id
    from raw_pipeline
    where kind = 'gap'
),

event_logs as materialized (
    select
        pool, schedd, source, time, file_id,
        sequence - lag(sequence) over rotated - 1 as missing,
        lag(file_id) over rotated as file_before
    from derived_landmarks
    where kind = 'event_log_header'
    window rotated as (partition by pool, schedd order by time, sequence, file_id)
),

lost_event_logs as (
    select
        event_logs.pool,
        event_logs.schedd,
        source,
        max(last_at) as started_at,
        time as ended_at,
        format(
            'the sequence numbers show that {} rotated file(s) before it were never read', missing
        ),
        file_before
    from event_logs
    join derived_log_spans as span on span.file_id = file_before
    where missing > 0
    group by all
),

lost_daemon_logs as (
    select
        opened.pool,
        null,
        source,
        coalesce(any_value(previous_line_at), max(last_at) filter (last_at < time)) as started_at,
        time as ended_at,
        'the end of the file that was rotated before it was never read',
        null
    from rotations as opened
    join derived_log_spans using (pool, origin)
    where not follows_on
    group by opened.pool, origin, source, time, place
    having started_at is not null
)

select *, coalesce(file_id in (select file_id from event_logs), false) as is_in_event_log
from (from reported union all from lost_event_logs union all from lost_daemon_logs);

-- One row per stretch between the two times in which usage may be missing: a gap in an EventLog, in
-- history or in Kafka, or the time before an EventLog whose earlier files were never read.
create or replace macro usage_gaps_between(since, until) as table
with first_files as (
    select pool, schedd, source, time, sequence
    from derived_landmarks
    where kind = 'event_log_header'
    qualify row_number() over (partition by pool, schedd order by time, sequence) = 1
),

holes as materialized (
    select pool, schedd, source, started_at, ended_at, reason, is_in_event_log
    from derived_gaps
    where is_in_event_log or pool is null or regexp_matches(source, '(?i)(history|eventlog)[^/]*$')
    union all
    select
        pool, schedd, source, null, time,
        format('it is file number {} of its log, and no earlier one was read', sequence), true
    from first_files
    where sequence > 1
),

histories as (
    select pool, schedd, min(first_at) as first_at, max(last_at) as last_at
    from derived_log_spans where family = 'history'
    group by all
),

-- A history that has the schedd's first cluster goes back as far as there were jobs.
whole_histories as (
    select distinct pool, schedd from derived_jobs where cluster_id = 1 and history_line is not null
)

select pool, schedd, source, started_at, ended_at, reason
from holes
left join histories using (pool, schedd)
where coalesce(started_at < until, true) and coalesce(ended_at, started_at, until) > since
    -- History makes up for the EventLog.
    and (
        is_in_event_log and last_at >= least(ended_at, until) and (
            first_at <= greatest(started_at, since)
            or (pool, schedd) in (select (pool, schedd) from whole_histories)
        )
    ) is not true;

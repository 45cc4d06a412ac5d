-- The log spans, and whether each is stray: stamped far ahead of its neighbours. A stray hour is
-- not "now", and no open run counts up to it. Only a reader may give `now`; derived rows never
-- depend on the clock.
create or replace macro dated_spans(now) as table
-- The spans of DAGs' logs are the many. They have no file_id, and are never sorted here.
with in_files as (
    select
        rowid as span,
        -- A record that was written later has an earlier stamp.
        epoch(first_at) > 600 + epoch(
            arg_max(last_at, last_offset) over (partition by pool, schedd, file_id)
        ) as is_past_files_end,
        pool, schedd, file_id, events
    from derived_log_spans
    where file_id is not null
),

-- If most of a file lies past its last record, it is that record which is wrong.
out_of_order as (
    select span
    from in_files
    qualify is_past_files_end and sum(if(is_past_files_end, -events, events))
        over (partition by pool, schedd, file_id) >= 0
),

hours as (
    select
        pool, schedd, family, hour,
        epoch(min(first_at)) as first,
        lag(epoch(max(last_at))) over (logs order by hour) as previous,
        sum(sum(events)) over (logs order by hour desc) as events_from_here,
        bool_and(bool_and(has_only_updates)) over (logs order by hour desc) as has_only_updates
    from derived_log_spans
    group by pool, schedd, family, hour
    window logs as (partition by pool, schedd, family)
),

-- No record follows the last ones, so only a leap gives them away.
leaps as (
    select
        pool, schedd, family, min(hour) as leapt_at,
        min(hour) filter (has_only_updates or first > epoch(now) + 600) as absurd_from
    from hours
    where (first - previous > 86400 * if(has_only_updates, 7, 90) and events_from_here <= 5)
        or (first - previous > 3600 and epoch(now) + 600 between previous and first)
    group by all
)

select
    spans.*,
    coalesce(hour >= absurd_from, false) as is_absurd_leap,
    is_out_of_order or coalesce(hour >= leapt_at, false) as is_stray
from (select *, rowid in (from out_of_order) as is_out_of_order from derived_log_spans) as spans
left join leaps on spans.pool = leaps.pool and spans.family = leaps.family
    and spans.schedd is not distinct from leaps.schedd;

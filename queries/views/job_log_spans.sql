-- One row per schedd and kind of job log: how far its events reach.
create or replace view job_log_spans as
from derived_reaches where family = 'jobs' and (origin = 'event_log' or not admin_logs_only());

-- One row per schedd: the time up to which what is still going counts. A date in one user's log
-- must not lengthen others' runs.
create or replace view horizons as
select
    pool, schedd, coalesce(max(last_at) filter (origin = 'event_log'), max(last_at)) as horizon,
    max(last_at) as last_sound_at,
    min(first_at) filter (origin = 'event_log') as event_log_since
from job_log_spans
group by all;

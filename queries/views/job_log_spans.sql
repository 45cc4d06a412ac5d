-- One row per schedd and kind of job log: how far its events reach.
create or replace view job_log_spans as
select pool, schedd, origin, min(first_at) as first_at, max(last_at) as last_at
from derived_log_spans
where family = 'jobs' and (origin = 'event_log' or not admin_logs_only())
group by all;

-- One row per schedd and kind of job log: how far its events reach.
create or replace view job_log_spans as
select pool, schedd, origin, min(time) as first_at, max(time) as last_at
from trusted_jobs
group by all;

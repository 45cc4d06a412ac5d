-- One row per event of the job logs.
create or replace view job_events as
from stored_jobs
anti join derived_surplus_copies using (id, origin)
-- The id fixes time and code; naming them lets a filter on either reach the table.
qualify row_number() over (partition by time, code, id order by origin_rank(origin)) = 1;

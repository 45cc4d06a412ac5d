-- One row per event of any log.
create or replace view events as
select id, time, kind, pool, schedd, origin, guessed, source, source_offset, file_id
from job_events
union all
select id, time, kind, pool, null, origin, guessed, source, source_offset, file_id
from negotiator_events
union all
select id, time, kind, pool, schedd, origin, guessed, source, source_offset, file_id
from dagman_events
union all
select id, time, kind, pool, schedd, origin, guessed, source, source_offset, file_id
from stored_history
union all
select id, time, kind, pool, schedd, origin, guessed, source, source_offset, file_id
from stored_daemons anti join retracted using (id)
union all
select id, time, kind, pool, schedd, origin, guessed, source, source_offset, file_id
from stored_census;

-- Run after delete_forgotten.sql, which leaves only the archived rows of those files.
select min(source)
from (
    select file_id, pool, schedd, source from stored_jobs
    union all
    select file_id, pool, schedd, source from stored_dagman
    union all
    select file_id, pool, schedd, source from stored_history
    union all
    select file_id, pool, schedd, source from stored_daemons
    union all
    select file_id, pool, null, source from stored_negotiator
    union all
    select file_id, pool, null, source from stored_census
) as stored
join forgotten on stored.file_id = forgotten.file_id
where coalesce(stored.pool = forgotten.pool, true)
    and coalesce(stored.schedd = forgotten.schedd, true);

-- One row per log, name that it was read under, pool and schedd.
select
    file_id, source, pool, schedd, count(*) as events, min(time) as first, max(time) as last,
    max(source_offset) as last_offset
from (
    select file_id, source, pool, schedd, time, source_offset from stored_jobs
    union all
    select file_id, source, pool, schedd, time, source_offset from stored_dagman
    union all
    select file_id, source, pool, schedd, time, source_offset from stored_history
    union all
    select file_id, source, pool, schedd, time, source_offset from stored_daemons
    union all
    select file_id, source, pool, null, time, source_offset from stored_negotiator
    union all
    select file_id, source, pool, null, time, source_offset from stored_census
    union all
    select file_id, source, pool, schedd, time, null from raw_pipeline
)
where file_id != ''
group by all
order by source, first, file_id;

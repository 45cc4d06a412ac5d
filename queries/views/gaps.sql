-- One row per stretch in which a part of the census failed each time.
create or replace view census_gaps as
select
    failed.pool, failed.part, failed.schedd, min(failed.time) as started_at, later.time as ended_at,
    arg_max(failed.failure, failed.time) as reason
from (from derived_censuses where failure is not null) as failed
asof left join (from derived_censuses where failure is null) as later
    on failed.pool = later.pool and failed.part = later.part
    and coalesce(failed.schedd, '') = coalesce(later.schedd, '') and failed.time < later.time
group by failed.pool, failed.part, failed.schedd, later.time;

-- One row per stretch of log that is missing.
create or replace view gaps as
select * exclude (is_in_event_log) from derived_gaps
union all by name
select pool, 'census of ' || coalesce(schedd, part) as source, started_at, ended_at, reason
from census_gaps;

-- The days under which the export has rows of each schedd's jobs, and of each pool's cycles.
select distinct
    pool, schedd, coalesce(submitted_at, started_at, finished_at, to_timestamp(0))::date::varchar
from derived_jobs
union
select distinct pool, null, started_at::date::varchar from derived_group_cycles;

-- No rows: only the columns that the fold may fill.
select
    struct_insert(spans, id_number := 0::bigint) as spans,
    struct_insert(jobs, id_number := 0::bigint) as jobs,
    struct_insert(disbelieved, id_number := 0::bigint) as disbelieved,
    struct_insert(surplus, id_number := 0::bigint) as surplus,
    steps, runs, waits
from derived_job_spans as spans, derived_jobs as jobs, derived_disbelieved as disbelieved,
    derived_surplus_copies as surplus, (select * exclude (owner) from derived_job_steps) as steps,
    derived_runs as runs, derived_waits as waits
where false;

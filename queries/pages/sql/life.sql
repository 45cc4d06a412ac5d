-- One row per wait and per run of a job, in order. The nodes of a parallel job make one run.
with stretches as (
    select
        'wait' as kind, started_at, ended_at, counted_until, cause, detail, machine, inferred,
        null as result, false as is_failed
    from story_waits
    where job_id = $job_id and (seconds > 0 or ended_at is null)
    union all
    select
        'run', started_at, ended_at, counted_until, stopped_by, stop_detail, machine, estimated,
        result_text(exit_code, signal), is_failure(wasted_on)
    from runs
    where cluster_id = $cluster and job_id = $job_id
    qualify node is not distinct from min(node) over ()
    union all
    -- A job that runs on its access point, as DAGMan does, has no rows in runs.
    select
        'run', started_at, finished_at, coalesce(finished_at, greatest(horizon, last_known_at)),
        if(status = 'completed', 'exit', null), null, null, false, result_text(exit_code, signal),
        has_failed(status, exit_code, signal)
    from job_details
    left join horizons using (pool, schedd)
    where cluster_id = $cluster and job_id = $job_id and not uses_slot and started_at is not null
)

select
    row_number() over (order by coalesce(started_at, counted_until), counted_until, kind desc)
        as number,
    *, epoch(counted_until) - epoch(started_at) as seconds
from stretches
order by number;

-- One row per run, with what the job's other events say of its size.
create or replace temp table all_runs as
with runs as materialized (
    select
        * replace (
            -- History tells of a parallel job as a whole.
            unnest(if(nodes > 1, range(least(nodes, 10000)::bigint), [node])) as node,
            cpu_seconds / greatest(1, nodes) as cpu_seconds,
            if(nodes > 1, null, slot) as slot,
            if(nodes > 1, null, machine) as machine
        ),
        row_number() over () as run
    from (
        -- Some logs lack the events of a parallel job's nodes.
        select run.* replace (if(node is null, coalesce(run.nodes, history.nodes), null) as nodes)
        from mended_runs as run join job_rows using (job)
        union all by name
        select *, 'history_only' as estimate, true as is_from_history from history_runs
    )
),

sizes as (
    select job, cores, gpus, request_cores, epoch(min(time)) as first, epoch(max(time)) as last
    from (
        select job, time, cores, gpus, request_cores from steps
        union all
        select job, unnest([first_at, last_at]), cores, null, request_cores from hints
    )
    semi join (from runs where cores is null) using (job)
    where cores is not null or request_cores is not null
    group by all
),

-- What the job's other events say, for a run whose own do not give its size.
nearest as (
    select
        run,
        arg_min(cores, (distance, cores)) as other_cores,
        arg_min(gpus, (distance, gpus)) as other_gpus,
        arg_min(request_cores, (distance, request_cores)) as nearest_request,
        min(request_cores) != max(request_cores) as was_resized
    from (
        select run, sizes.*, greatest(first - epoch(started_at), epoch(started_at) - last, 0)
            as distance
        from runs join sizes using (job) where runs.cores is null
    )
    group by run
)

from runs left join nearest using (run);

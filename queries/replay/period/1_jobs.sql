-- One row per run of the period, and per job that was still waiting for one. `came_at` is as long
-- before its start as the job was idle since its run before, so time on hold is not replayed.
create temp table replay_jobs as
with own as materialized (
    from job_details
    where pool = $pool and uses_slot and coalesce(submitted_at, began_at) < $until
        and coalesce(finished_at, if(is_superseded, last_known_at, the_end())) >= $since
),

own_runs as materialized (
    select
        job_id, started_at, counted_until, ended_at, cores, gpus, request_memory_mb, machine,
        flocked_to, stopped_by
    from runs
    semi join own using (job_id)
    where started_at is not null
),

idle as (
    select
        wait.job_id, next_run.started_at,
        sum(seconds) as idle_seconds,
        coalesce(sum(seconds) filter (state = 'starting' and leads_to_start), 0) as startup_seconds,
        max(counted_until) as idle_until,
        bool_or(ended_at is null) as is_open
    from (
        select *, epoch(counted_until) - epoch(started_at) as seconds
        from job_states semi join own using (job_id)
        where state in ('idle', 'starting')
    ) as wait
    asof left join (select distinct job_id, started_at from own_runs) as next_run
        on wait.job_id = next_run.job_id and wait.counted_until <= next_run.started_at
    group by all
),

attempts as (
    select
        job_id, started_at, counted_until, ended_at is null as is_unfinished, cores, gpus, machine,
        request_memory_mb, stopped_by, coalesce(startup_seconds, 0) as startup_seconds,
        epoch(started_at) - coalesce(idle_seconds, 0) as came_at
    from own_runs left join idle using (job_id, started_at)
    where flocked_to is null and counted_until >= $since
    union all by name
    select
        job_id, true as is_unfinished, 0 as startup_seconds,
        epoch(idle_until) - idle_seconds as came_at,
        if(is_open, null, epoch(idle_until)) as leaves_at
    from idle
    where started_at is null and (is_open or idle_until > $since)
),

sized as (
    select
        run.* exclude (started_at, cores, gpus, request_memory_mb, counted_until),
        schedd, cluster_id, proc_id, owner, acct_group, universe,
        coalesce(submitter, owner, '(unknown)') as submitter,
        if(
            run.started_at = own.started_at and run.started_at >= $since, wait_seconds, null
        ) as wait_seconds,
        epoch(run.started_at) - startup_seconds as started_at, epoch(counted_until) as ended_at,
        run.cores as real_cores,
        greatest(1, coalesce(least(request_cpus, run.cores), queued_request.cpus, 1)) as cores,
        coalesce(run.request_memory_mb, own.request_memory_mb, queued_request.memory_mb, 0)
            as memory_mb,
        coalesce(least(request_gpus, run.gpus), queued_request.gpus, 0) as gpus,
        if(is_unfinished, null, epoch(counted_until) - epoch(run.started_at) + startup_seconds)
            as known_seconds
    from attempts as run join own using (job_id)
    where came_at < epoch($until)
),

-- A run that has not ended is taken to need the usual time, on top of any that it has had.
usual as (
    select schedd, cluster_id, submitter, median(known_seconds) as seconds,
        grouping(cluster_id, submitter) as breadth
    from sized
    group by grouping sets ((submitter, schedd, cluster_id), (submitter), ())
)

select
    row_number() over (order by sized.schedd, sized.cluster_id, proc_id, came_at, machine, job_id)
        - 1 as job,
    sized.* exclude (known_seconds),
    coalesce(known_seconds, coalesce(ended_at - started_at, 0) + coalesce(
        of_cluster.seconds, of_submitter.seconds, (select seconds from usual where breadth = 3),
        epoch($until) - epoch($since)
    )) as seconds
from sized
left join (from usual where breadth = 0) as of_cluster using (submitter, schedd, cluster_id)
left join (from usual where breadth = 2) as of_submitter using (submitter);

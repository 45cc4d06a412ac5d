-- One row per schedd, group and size, of the jobs that ended in the period. APEL books all the runs
-- of a job to the time of its end.
with ended as (
    select job_id, floor(epoch(finished_at))::bigint as job_ended_at
    from jobs
    where epoch(finished_at) >= $since and epoch(finished_at) < $until
        and pool = coalesce($pool, pool)
),

-- A parallel job has a run on each of its nodes, and APEL wants one wall time for them all.
own_runs as (
    select *, greatest(1, count(distinct node) over (partition by job_id)) as nodes
    from runs
    join ended using (job_id)
    -- The other pool reports that work as its own.
    where flocked_to is null
),

-- APEL multiplies wall time by processors, so a job whose size changed has a row for each size.
-- It counts as a job under its last.
sizes as (
    select
        job_id, pool, schedd, acct_group, nodes, job_ended_at,
        greatest(1, round(cores * nodes))::bigint as processors,
        fsum(wall_seconds) / nodes as wall_seconds,
        fsum(cpu_seconds) as cpu_seconds,
        count(*) filter (wall_seconds is null) as runs_without_length,
        count(*) filter (cpu_seconds is null) as runs_without_cpu,
        max(counted_until) as last_at
    from own_runs
    group by job_id, pool, schedd, acct_group, nodes, job_ended_at, processors
),

counted as (
    select
        *, row_number() over (partition by job_id order by last_at desc, processors) = 1 as is_last
    from sizes
)

select
    schedd, acct_group, nodes, processors, pool,
    min(job_ended_at) as first_end,
    max(job_ended_at) as last_end,
    coalesce(fsum(wall_seconds), 0) as wall_seconds,
    coalesce(fsum(cpu_seconds), 0) as cpu_seconds,
    count(*) filter (is_last) as jobs,
    sum(runs_without_length) as runs_without_length,
    sum(runs_without_cpu) as runs_without_cpu
from counted
group by all
order by all;

with own as materialized (from jobs where cluster_id = $cluster),

steps as (from job_steps where cluster_id = $cluster and time between $first and $last),

requests as (
    select * replace (job_schedd as schedd)
    from request_lines where cluster_id = $cluster and time between $first and $last
),

lines as (
    select pool, schedd, job_line(e) as line from steps as e
    union all
    select pool, schedd, request_line(e) from requests as e
),

counts as (
    select
        pool, schedd, min(owner) as owner, count(*) as jobs,
        histogram(coalesce(if(has_failed(status, exit_code, signal), 'failed', status), 'unknown'))
            as states
    from own
    group by all
),

own_runs as materialized (from runs where cluster_id = $cluster),

endings as (
    select
        pool, schedd, proc_id, machine, result_text(exit_code, signal) as result,
        has_failed(status, exit_code, signal) as is_failed
    from own
    left join (
        select job_id, arg_max(machine, counted_until) as machine from own_runs group by job_id
    ) using (job_id)
    where status = 'completed'
),

failures as (
    select
        pool, schedd,
        histogram(result) filter (is_failed) as results,
        histogram(machine) filter (is_failed) as failed_on,
        list(distinct machine) filter (not is_failed) as succeeded_on,
        min(proc_id) filter (is_failed) as first_failed
    from endings
    group by all
),

usage as (
    select
        pool, schedd,
        sum(cores * overlap(started_at, counted_until, $first, $last)) / 3600 as core_hours,
        sum(overlap(started_at, counted_until, $since, $until)) as running_seconds
    from own_runs group by all
)

select *, $name as subject
from counts
left join (select pool, schedd, max(line, $most) as evidence from lines group by all)
    using (pool, schedd)
left join failures using (pool, schedd)
left join usage using (pool, schedd)
order by pool, schedd;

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
        histogram(coalesce(if(exit_code != 0 or signal is not null, 'failed', status), 'unknown'))
            as states
    from own
    group by all
),

usage as (
    select
        pool, schedd, sum(cores * wall_seconds) / 3600 as core_hours,
        sum(overlap(started_at, counted_until, $since, $until)) as running_seconds
    from runs where cluster_id = $cluster group by all
)

select *, $name as subject
from counts
left join (select pool, schedd, max(line, $most) as evidence from lines group by all)
    using (pool, schedd)
left join usage using (pool, schedd)
order by pool, schedd;

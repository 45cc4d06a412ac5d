with own as (from jobs where owner = $name),

lines as (
    select pool, job_line(e) as line
    from job_steps as e semi join own using (job_id) where code in (0, 1, 4, 5, 7, 9, 12, 13, 24)
    union all
    select pool, negotiator_line(e) from negotiator_events as e
    where kind in ('match', 'rejection')
        and (starts_with(submitter, $name || '@') or '.' || $name || '@' in submitter)
    union all
    select pool, dagman_line(e)
    from dagman_events as e semi join own using (pool, schedd, cluster_id)
    where kind = 'script_ended' and exit_code is distinct from 0
),

counts as (
    select pool, count(*) as jobs, count(*) filter (status in ('idle', 'held')) as waiting,
        count(*) filter (exit_code != 0 or signal is not null) as failed,
        median(wait_seconds) as wait,
        list_sort(list(distinct acct_group) filter (acct_group is not null)) as groups
    from own
    group by pool
),

usage as (
    select pool, sum(cores * wall_seconds) / 3600 as core_hours,
        sum(cores * wall_seconds) filter (wasted_on is not null) / 3600 as wasted
    from runs where owner = $name group by pool
)

select *, $name as subject
from counts
full join (select pool, max(line, $most) as evidence from lines group by pool) using (pool)
left join usage using (pool)
left join (
    select pool, list(distinct asked_for order by asked_for) as missed
    from misfiled_under('scoped_configurations', the_beginning(), the_end()) as misfiled
    where name in (select submitter from own)
    group by pool
) using (pool)
order by pool;

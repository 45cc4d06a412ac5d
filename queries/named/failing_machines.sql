-- Which machines kill jobs?
select
    pool,
    machine,
    count(*) as all_runs,
    count(*) filter (is_failure(wasted_on)) as failures,
    round(failures / all_runs, 2) as failure_rate,
    count(distinct owner) filter (is_failure(wasted_on)) as owners_hit
from runs
where ended_at >= time_or($since, the_beginning()) and ended_at < time_or($until, the_end())
group by pool, machine
having failures > 0
order by failures * failures / all_runs desc, machine
limit $limit

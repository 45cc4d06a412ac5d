-- Why are jobs held?
select reason_code, count(*) as holds, count(distinct job_id) as jobs,
    min(reason) as example
from job_steps
where code = ulog_held()
    and time >= time_or($since, the_beginning()) and time < time_or($until, the_end())
group by reason_code, reason_pattern(reason)
order by holds desc, example
limit $limit

select 1 from script_runs where time between $since and $until limit 1;

select pool, node as subject, node, dag, count(*) as times, arg_max(job_result, time) as job_result,
    arg_max(evidence, time) as evidence, min(file_owner) as file_owner, any_value(owners) as owners,
    min(time) as first_at, max(time) as last_at
from post_attempts_among('script_runs', $since, $until)
left join dag_owners_among('period_jobs', $since) using (pool, dag)
where job_failed and not failed
group by all
order by times desc, dag, node;

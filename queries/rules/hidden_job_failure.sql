select pool, node as subject, node, dag, count(*) as times, arg_max(job_result, time) as job_result,
    arg_max(evidence, time) as evidence
from post_attempts_between($since, $until)
where job_failed and not failed
group by all
order by times desc, dag, node;

with usage as (
    select period_jobs.pool, submitter as name, count(distinct job_id) as jobs,
        sum(cores * hours) as core_hours,
        list_sort(list(distinct period_jobs.owner) filter (period_jobs.owner is not null))[:5]
            as owners
    from period_jobs
    left join period_runs using (job_id)
    group by all
)

select * exclude (acct_group), submitter as subject, acct_group as charged_group,
    meant_group as acct_group
from misfiled_between($since, $until)
left join usage using (pool, name)
order by core_hours desc nulls last, submitter;

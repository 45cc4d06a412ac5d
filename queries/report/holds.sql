with held as (
    select job_id, reason, reason_code
    from job_steps where code = ulog_held() and time >= $since and time < $until
)

select
    report,
    reason_code,
    min(left(reason, 400) || if(length(reason) > 400, '...', '')) as example,
    count(*) as holds,
    count(distinct job_id) as jobs,
    list_sort(list(distinct owner) filter (owner is not null)) as owners
from few('held')
join period_jobs using (job_id)
join members on acct_group is not distinct from member
group by report, reason_code, reason_pattern(reason)
qualify row_number() over (partition by report order by holds desc, example) <= 10
order by holds desc, example;

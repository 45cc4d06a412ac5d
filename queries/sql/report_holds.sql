select
    reason_code,
    min(left(reason, 400)) as example,
    count(*) as holds,
    count(distinct job_id) as jobs,
    list_sort(list(distinct owner) filter (owner is not null))[:5] as owners
from (
    select job_id, reason, reason_code
    from job_steps where code = 12 and time >= $since and time < $until
)
join period_jobs using (job_id)
where is_within(acct_group, $group)
group by reason_code, reason_pattern(reason)
order by holds desc, example
limit 10;

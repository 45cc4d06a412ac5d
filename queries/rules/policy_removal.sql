-- A job that was held or idle when it was removed lost its work to something else.
with losses as (
    select job_id, sum(cores * wasted_seconds) / 3600 as core_hours
    from period_runs
    where outcome = 'removed_by_policy'
    group by job_id
),

removed as (
    select
        *,
        coalesce(nullif(regexp_extract(remove_reason, '''(.*)''', 1), ''), remove_reason)
            as expression
    from period_jobs
    join few('losses') using (job_id)
    where finished_at < $until and is_by_policy(remove_reason) and core_hours is not null
)

select
    pool,
    left(expression, 300) as subject,
    bool_or('SYSTEM_' in upper(remove_reason)) as is_the_sites,
    count(*) as jobs,
    sum(core_hours) as core_hours,
    list_sort(list(distinct owner) filter (owner is not null))[:5] as owners,
    list(job_line_on(e, null) order by core_hours desc)[:3] as evidence
from removed
left join (
    select * exclude (pool, owner) from job_steps where code = ulog_aborted() and time >= $since
) as e using (job_id)
group by all
order by core_hours desc, subject;

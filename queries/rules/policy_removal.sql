select 1 from derived_runs where outcome = 'removed_by_policy' limit 1;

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
        nullif(regexp_extract(remove_reason, '^The \w+ \w+ \w+ expression ''(.*)''', 1), '')
            as expression,
        -- A reason in the policy's own words seldom says whose policy it is.
        case
            when starts_with(remove_reason, 'The job attribute ') then 'job'
            when 'SYSTEM_PERIODIC_REMOVE' in remove_reason then 'site'
        end as set_by
    from period_jobs
    join few('losses') using (job_id)
    where finished_at < $until and is_removed_by_policy and core_hours is not null
)

select
    pool,
    left(min(coalesce(expression, remove_reason)), 300) as subject,
    set_by,
    count(*) as jobs,
    sum(core_hours) as core_hours,
    list_sort(list(distinct owner) filter (owner is not null)) as owners,
    sum(core_hours) as cost, min(finished_at) as first_at, max(finished_at) as last_at,
    list(job_line_on(e, null) order by core_hours desc)[:3] as evidence
from removed
left join (
    select * exclude (pool, owner) from job_steps where code = ulog_aborted() and time >= $since
) as e using (job_id)
-- A policy's own words often hold each job's figures.
group by pool, set_by, coalesce(expression, reason_pattern(remove_reason))
order by core_hours desc, subject;

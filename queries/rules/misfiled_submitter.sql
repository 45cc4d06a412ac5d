select 1 from misfiled_under('configurations', $since, $until) limit 1;

with misfiled as materialized (from misfiled_under('configurations', $since, $until)),

copies as materialized (
    select * replace (without_domain(submitter) as name)
    from stored_negotiator
    semi join misfiled using (pool)
    where time between $since and $until and kind in ('submitter_turn', 'match', 'rejection')
        and (pool, without_domain(submitter)) in (select (pool, name) from misfiled)
),

requests as (
    select pool, name, max(negotiator_line(e)) as last_request
    from negotiator_lines('copies') as e
    group by all
),

ads as (
    select ad.pool, name, max(line(ad, format('AccountingGroup = "{}"', name))) as last_ad
    from (
        select pool, accounting_group, time, source, source_offset
        from stored_jobs where code = ulog_ad_information()
        union all
        select pool, accounting_group, time, source, source_offset from stored_history
    ) as ad
    join misfiled on ad.pool = misfiled.pool and accounting_group = name
    where time between $since and $until
    group by all
),

misfiled_jobs as (
    select pool, job_id, owner, submitter
    from period_jobs where submitter in (select name from few('misfiled'))
),

usage as (
    select job.pool, submitter as name, count(distinct job_id) as jobs,
        sum(cores * hours) as core_hours,
        list_sort(list(distinct job.owner) filter (job.owner is not null)) as owners
    from few('misfiled_jobs') as job
    left join period_runs using (job_id)
    group by all
)

select
    * exclude (acct_group), submitter as subject, acct_group as charged_group,
    meant_group as acct_group, [last_request, last_ad] as evidence, core_hours as cost,
    is_recent(greatest(last_request.time, last_ad.time), 86400) as is_ongoing
from misfiled
left join requests using (pool, name)
left join ads using (pool, name)
left join usage using (pool, name)
order by core_hours desc nulls last, submitter;

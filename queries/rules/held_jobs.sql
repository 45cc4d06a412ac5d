-- A hold that someone asked for is no fault.
with holds as (
    from job_states
    where state = 'held' and coalesce(hold_code, 0) not in (1, 15, 16) and started_at < $until
        and counted_until >= $since and (ended_at >= $since or ended_at is null)
),

reasons as (
    select
        pool, owner, min(acct_group) as acct_group, count(distinct job_id) as jobs,
        min(detail) as example, arg_min(hold_cause, coalesce(detail, '')) as cause
    from holds
    group by pool, owner, hold_code, reason_pattern(detail)
),

lines as (
    select pool, owner, max(job_line_on(e, null), 4) as evidence
    from job_steps as e
    semi join holds on e.job_id = holds.job_id and e.time = holds.started_at
    where code = ulog_held()
    group by all
)

select
    own.pool, coalesce(own.owner, 'an unknown user') as subject, own.owner, jobs, still_held, job,
    acct_group, reasons, evidence
from (
    select
        pool, owner, count(distinct job_id) as jobs, count(*) filter (ended_at is null)
            as still_held,
        arg_max(cluster_id || '.' || proc_id, (ended_at is null, started_at, job_id)) as job
    from holds group by all
) as own
join (
    select
        pool, owner, arg_max(acct_group, (jobs, acct_group)) as acct_group,
        list({jobs: jobs, example: example, cause: cause} order by jobs desc, example)[:3]
            as reasons
    from reasons group by all
) as told on own.pool = told.pool and own.owner is not distinct from told.owner
left join lines on own.pool = lines.pool and own.owner is not distinct from lines.owner
order by still_held desc, jobs desc, subject;

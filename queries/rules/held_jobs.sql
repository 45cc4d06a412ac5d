select 1 from derived_waits where state = 'held' limit 1;

-- A hold that someone asked for is no fault.
with holds as (
    select
        *, cluster_id || '.' || proc_id as job,
        coalesce(ended_at >= $until, true) as is_held,
        coalesce(request_cpus, 1) * overlap(started_at, counted_until, $since, $until) / 3600
            as cost
    from job_states
    where state = 'held' and coalesce(hold_code, 0) not in (1, 15, 16) and started_at < $until
        and counted_until >= $since and (ended_at >= $since or ended_at is null)
),

reasons as (
    select
        pool, owner, min(acct_group) as acct_group, count(distinct job_id) as jobs,
        count(*) filter (is_held) as still_held,
        concat_ws(' ', hold_code, hold_subcode, reason_pattern(detail)) as pattern,
        arg_max({code: hold_code, subcode: hold_subcode, reason: detail}, (is_held, detail)) as hold
    from holds
    group by pool, owner, pattern
),

lines as (
    select pool, owner, max(job_line_on(e, null), 4) as evidence
    from job_steps as e
    semi join holds on e.job_id = holds.job_id and e.time = holds.started_at
    where code = ulog_held()
    group by all
)

select
    own.*, coalesce(own.owner, 'an unknown user') as subject, still_held > 0 as is_ongoing,
    acct_group, reasons, reasons[1].pattern as shared_cause, evidence
from (
    select
        pool, owner, count(distinct job_id) as jobs, count(*) filter (is_held) as still_held,
        arg_max(job, (is_held, started_at, job_id)) as job, sum(cost) as cost,
        list(job order by started_at, job_id) filter (is_held)[:10] as held_jobs,
        min(started_at) as first_at, max(started_at) as last_at
    from holds group by all
) as own
join (
    select
        pool, owner, arg_max(acct_group, (jobs, acct_group)) as acct_group,
        list(
            {jobs: jobs, still_held: still_held, pattern: pattern, hold: hold}
            order by still_held desc, jobs desc, pattern
        ) as reasons
    from reasons group by all
) as told on own.pool = told.pool and own.owner is not distinct from told.owner
left join lines on own.pool = lines.pool and own.owner is not distinct from lines.owner
order by still_held desc, jobs desc, subject;

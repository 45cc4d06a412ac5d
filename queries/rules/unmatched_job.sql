-- A schedd's address changes when it restarts, so its name is used where that is known.
with outcomes as not materialized (
    select *, coalesce(job_schedd, schedd_address) as queue
    from request_lines
    where time between $since and $until and proc_id >= 0
),

groups as not materialized (
    from derived_group_cycles where started_at between $since - interval 1 day and $until
),

claimed as (
    select cycle_id, any_value(pool_cores) as size, size - sum(own_used_cores) as free
    from groups
    group by cycle_id
),

refusals as materialized (
    select
        hash(pool, queue, cluster_id, proc_id, submitter) as request, pool, time, cycle_id, id, free
    from outcomes
    left join claimed using (cycle_id)
    -- A group at its limit is turned away with the same words.
    anti join (from groups where limit_cores - used_cores < 1) using (cycle_id, acct_group)
    where reason = 'no match found' and (free < greatest(1, pool_full_share() * size)) is not true
),

-- Without a quota table, only the job logs hint at how busy the pool was.
unsized as (select distinct pool from refusals where free is null),

busy as (
    select pool, time, cores, max(cores) over (partition by pool) as peak
    from (
        select pool, time, sum(sum(change)) over (partition by pool order by time) as cores
        from (
            select pool, unnest([started_at, ended_at]) as time, unnest([cores, -cores]) as change
            from period_runs
            where started_at is not null and pool in (from few('unsized'))
        )
        where time is not null
        group by pool, time
    )
),

in_vain as materialized (
    from refusals where free is not null
    union all
    select e.*
    from (from refusals where free is null) as e
    asof join busy on e.pool = busy.pool and e.time >= busy.time
    where busy.cores <= peak / 2
),

repeated as (
    select
        request, count(distinct cycle_id) as cycles, min(time) as first_at, min(free) as free,
        arg_min(id, time) as id
    from in_vain
    group by request
    having cycles >= 3
),

unmatched as materialized (
    select
        request, own.pool, own.queue, job_schedd, own.cluster_id, own.proc_id, own.submitter,
        cycles, first_at, free
    from (
        from few('repeated') join (select *, time as first_at from outcomes) using (id, first_at)
    ) as own
    anti join (from outcomes where kind = 'match') as matched
        on (own.pool, own.queue, own.cluster_id, own.proc_id)
            = (matched.pool, matched.queue, matched.cluster_id, matched.proc_id)
        and matched.time >= first_at
    anti join (from claim_failures where time between $since and $until) as failed
        on (own.pool, own.cluster_id, own.proc_id)
            = (failed.pool, failed.cluster_id, failed.proc_id)
        and failed.schedd = coalesce(job_schedd, failed.schedd)
),

jobs as materialized (
    from period_jobs semi join few('unmatched') using (pool, cluster_id, proc_id)
),

never_started as materialized (
    from unmatched as own
    anti join jobs as job
        on own.pool = job.pool and own.cluster_id = job.cluster_id and own.proc_id = job.proc_id
        and job.schedd = coalesce(job_schedd, job.schedd) and job.started_at >= first_at
        and (job.owner is null or job.owner in own.submitter or job.submitter in own.submitter)
),

lines as (
    select
        request, min(acct_group) as acct_group,
        [min(request_line(e)), max(request_line(e))] as evidence
    from derived_requests as e
    join (select request, id, time from in_vain semi join few('never_started') using (request))
        using (id, time)
    where time between $since and $until
    group by request
),

queues as (select pool, count(distinct queue) > 1 as has_other_schedds from outcomes group by pool)

select
    * exclude (request), cluster_id || '.' || proc_id as subject, time_text(first_at) as since,
    coalesce(
        (
            select min(owner) from jobs as job
            where (job.pool, job.cluster_id, job.proc_id) = (own.pool, own.cluster_id, own.proc_id)
                and job.schedd = coalesce(job_schedd, job.schedd) and job.owner in own.submitter
        ),
        login_in(submitter, acct_group)
    ) as owner
from never_started as own
join lines using (request)
join queues using (pool)
order by cycles desc, cluster_id, proc_id, queue;

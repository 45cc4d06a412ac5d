with outcomes as materialized (from request_outcomes_between($since, $until)),

groups as materialized (from group_cycles_between($since, $until)),

claimed as (
    select cycle_id, any_value(pool_cores) as size, size - sum(own_used_cores) as free
    from groups
    join cycles_between($since, $until) using (cycle_id)
    group by cycle_id
),

-- Without a quota table, only the job logs hint at how busy the pool was.
busy as (
    select pool, time, cores, max(cores) over (partition by pool) as peak
    from (
        select pool, time, sum(sum(change)) over (partition by pool order by time) as cores
        from (
            select pool, unnest([started_at, ended_at]) as time, unnest([cores, -cores]) as change
            from period_runs where started_at is not null
        )
        where time is not null
        group by pool, time
    )
),

in_vain as (
    select e.pool, schedd_address, e.schedd, cluster_id, proc_id, submitter, e.acct_group, cycle_id,
        e.time, free, negotiator_line(e) as line
    from outcomes as e
    left join claimed using (cycle_id)
    left join groups using (cycle_id, acct_group)
    asof left join busy on e.pool = busy.pool and e.time >= busy.time
    where reason = 'no match found'
        and coalesce(free >= greatest(1, pool_full_share() * size), busy.cores <= peak / 2)
        -- A group at its limit is turned away with the same words.
        and (groups.limit_cores - groups.used_cores < 1) is not true
),

requests as (
    select
        pool, schedd_address, cluster_id, proc_id, submitter,
        min(acct_group) as acct_group,
        count(distinct cycle_id) as cycles,
        min(time) as first_at,
        min(free) as free,
        [min(line), max(line)] as evidence
    from in_vain
    group by all
    having cycles >= 3
)

select *, cluster_id || '.' || proc_id as subject, utc_text(first_at) as since
from requests
anti join (from outcomes where kind = 'match') as matched
    on (requests.pool, requests.schedd_address, requests.cluster_id, requests.proc_id)
        = (matched.pool, matched.schedd_address, matched.cluster_id, matched.proc_id)
            and matched.time >= first_at
anti join period_jobs as job
    on requests.pool = job.pool and requests.cluster_id = job.cluster_id
        and requests.proc_id = job.proc_id
    and job.started_at >= first_at
        and (
            job.owner is null or job.owner in requests.submitter
                or job.submitter in requests.submitter
        )
order by cycles desc, cluster_id, proc_id;

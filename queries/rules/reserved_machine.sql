with starts as (
    select
        pool, schedd, cluster_id, proc_id, owner, acct_group, machine, cores * hours as core_hours,
        true as is_run,
        line(
            {time: started_at, source: source, source_offset: source_offset},
            format('001 ({}.{}) Execute on {}', cluster_id, proc_id, coalesce(slot, machine))
        ) as line
    from period_runs
    where share > 0
    union all by name
    -- A match's job id is only a label, so just its submitter is judged.
    select pool, if('.' in name or acct_group = '<none>', login_in(submitter, acct_group), null)
        as owner, acct_group,
        machine_of(slot) as machine, false as is_run, request_line(e) as line
    from (
        select *, without_domain(submitter) as name
        from derived_requests where time between $since and $until
    ) as e
    where kind = 'match' and name != 'DedicatedScheduler'
),

by_owner as (
    select
        pool, machine, owner,
        min(reserved_for) as reserved_for,
        count(*) filter (is_run) as runs,
        count(*) filter (not is_run) as matches,
        sum(core_hours) as core_hours, min(line.time) as first_at, max(line.time) as last_at,
        min((cluster_id, proc_id)) filter (is_run) as job,
        list(line order by not is_run, line)[:4] as evidence
    from breaches_among('starts', $since - interval 30 days, the_end())
    group by all
)

select
    pool, machine as subject, machine, min(start) as start,
    min(reserved_for) as reserved_for,
    sum(runs)::bigint as runs,
    sum(matches)::bigint as matches,
    sum(core_hours) as core_hours,
    list({owner: owner, runs: runs} order by runs desc, owner) as offenders,
    sum(core_hours) as cost, min(first_at) as first_at, max(last_at) as last_at,
    is_recent(max(last_at), 3600) as is_ongoing,
    min(job[1] || '.' || job[2]) as job,
    flatten(list(evidence order by runs desc, owner))[:8] as evidence
from by_owner
left join (
    select pool, machine, arg_max(start, since) as start
    from (select pool, machine, min(first_at) as first_at from by_owner group by all)
    join derived_machines using (pool, machine)
    where since <= first_at and stale_after(last_seen) >= first_at
    group by all
) using (pool, machine)
group by pool, machine
order by runs desc, matches desc, machine;

with here as materialized (
    from runs
    where machine = $name and counted_until >= $first and coalesce(started_at < $last, true)
),

advertised as materialized (
    from machines where machine = $name and since < $last and coalesce(until > $first, true)
),

lines as (
    select pool, line({time: since, source: source, source_offset: source_offset}, format(
        'advertises {} cores, {} MB and {} GPUs; {}{}', number(cores), number(memory_mb),
        number(gpus), state, coalesce('; START = ' || start, '')
    )) as line
    from advertised
    union all
    select pool, line(
        {time: started_at, source: source, source_offset: source_offset},
        format(
            '{}.{} of {} starts on {} cores', cluster_id, proc_id, coalesce(owner, '?'),
            number(cores)
        )
    ) as line
    from here where started_at is not null
    union all
    select pool, line(
        {time: ended_at, source: end_source, source_offset: end_source_offset},
        concat_ws(
            ' ', cluster_id || '.' || proc_id, outcome, 'with ' || result_text(exit_code, signal)
        )
    )
    from here where ended_at is not null
    union all
    select pool, request_line(e)
    from derived_requests as e
    where time between $first and $last and ends_with(slot, $name) and machine_of(slot) = $name
),

starts as (
    select pool, max(since) as start_changed_at, arg_max(former, since) as former_start
    from (
        select *, lag(start) over (partition by pool order by since) as former
        from advertised where start is not null
    )
    where start != former
    group by pool
),

idleness as (
    select pool, arg_max(idle_because, seconds) as idle_because, max(seconds) as idle_seconds
    from (
        select pool, idle_because,
            sum(overlap(since, least(coalesce(until, last_seen), stale_after(last_seen)),
                $first, $last)) as seconds
        from until_next_census('derived_machines')
        where machine = $name and idle_because is not null
        group by all
    )
    where seconds > 0
    group by pool
),

usage as (
    select pool, count(*) as runs, count(*) filter (is_failure(wasted_on)) as failures,
        sum(cores * overlap(started_at, counted_until, $first, $last)) / 3600 as core_hours,
        count(distinct owner) as users, mode(owner order by owner) as commonest,
        histogram(stopped_by) filter (stopped_by not in ('exit', 'command', 'unknown')) as stops
    from here group by pool
)

select *, $name as subject, {
    machine: $name, until: least($last, coalesce(last_at + interval 1 day, now())),
    since: greatest($first, coalesce(last_at, now()) - interval 7 days)
} as suspect
from (select pool, max(line, $most) as evidence from lines group by pool)
left join usage using (pool)
left join (select pool, max(line.time) as last_at from lines group by pool) using (pool)
left join (
    select pool, arg_max(advertised, since) as ad from advertised group by pool
) using (pool)
left join (select *, time_text(start_changed_at) as start_changed from starts) using (pool)
left join idleness using (pool)
left join (
    select
        pool, count(*) filter (cause = 'claim_refused') as refused,
        count(*) filter (cause = 'machine_unreachable') as unreached
    from claim_failures where machine = $name and time between $first and $last group by pool
) using (pool)
left join (
    select pool, count(*) as breaches, min(reserved_for) as reserved_for
    from breaches_among('here', the_beginning(), the_end())
    group by pool
) using (pool)
order by pool;

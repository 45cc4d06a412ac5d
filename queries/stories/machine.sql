with here as materialized (
    from runs
    where machine = $name and counted_until >= $first and coalesce(started_at < $last, true)
),

lines as (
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

usage as (
    select pool, count(*) as runs, count(*) filter (is_failure(wasted_on)) as failures,
        sum(cores * overlap(started_at, counted_until, $first, $last)) / 3600 as core_hours,
        count(distinct owner) as users, mode(owner order by owner) as commonest,
        histogram(stopped_by) filter (stopped_by not in ('exit', 'command', 'unknown')) as stops
    from here group by pool
)

select *, $name as subject
from (select pool, max(line, $most) as evidence from lines group by pool)
left join usage using (pool)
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

with ended as (
    select *, is_failure(wasted_on) as is_failure
    from period_runs where ended_at >= $since and ended_at < $until and machine is not null
),

by_owner as (
    select
        pool, machine, owner,
        count(*) as runs,
        count(*) filter (is_failure) as failures,
        list(
            line(
                {time: ended_at, source: end_source, source_offset: end_source_offset},
                format('{}.{} ran here: {}', cluster_id, proc_id, wasted_on)
            ) order by ended_at desc, cluster_id desc, proc_id desc
        )
            filter (is_failure)[:2] as evidence
    from ended
    group by all
),

-- A user whose jobs fail everywhere says nothing about a machine.
compared as (
    select
        *,
        runs * coalesce(
            (sum(failures) over users - failures) / nullif(sum(runs) over users - runs, 0),
            (sum(failures) over pools - sum(failures) over machines)
                / nullif(sum(runs) over pools - sum(runs) over machines, 0)
        ) as expected
    from by_owner
    window users as (partition by pool, owner), pools as (partition by pool),
        machines as (partition by pool, machine)
)

select
    pool, machine as subject, machine,
    sum(runs)::bigint as all_runs, sum(failures)::bigint as all_failures, sum(expected) as usual,
    count(owner) filter (failures > 0) as users,
    flatten(list(evidence order by failures desc) filter (failures > 0))[:6] as evidence
from compared
group by pool, machine
having all_failures >= 3 * usual + 5
order by all_failures - usual desc, machine;

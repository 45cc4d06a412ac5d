delete from derived_cycles as cycle using due_stretches as due
where is_in_chunk(started_at) and cycle.pool = due.pool
    and second_of(started_at) between since and last_changed;

insert into derived_cycles by name
with totals as (
    select
        cycle_id,
        max(pool_cores) as pool_cores,
        count(*) filter (kind = 'match') as matches,
        count(*) filter (kind = 'rejection') as rejections,
        count(*) filter (kind = 'preemption') as preemptions,
        max(round) as rounds,
        max(pool_cores) - sum(used_cores) filter (kind = 'group_quota') as free_cores,
        count(*) filter (kind = 'group_quota') > 0 as has_quotas,
        list_sort(list_distinct(list(acct_group) filter (acct_group is not null))) as names
    from cycle_lines
    group by cycle_id
)

select
    pool, started_at, closed_at, complete, first_place as place, pool_cores, matches, rejections,
    preemptions, rounds, free_cores, cycle_id, source, source_offset,
    -- Part of a cycle may have named only some of the groups.
    if(complete or has_quotas, coalesce(names, []), null) as acct_groups
from cycle_spans
join totals using (cycle_id)
where is_due
order by started_at;

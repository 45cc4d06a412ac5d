-- Part of a cycle may have named only some of the groups.
create or replace macro names_all_groups(complete, has_quotas) as complete or has_quotas;

-- One row per negotiation cycle. One that never finished has no `ended_at`.
create or replace macro cycles_between(since, until) as table
with cycle_spans as materialized (from cycle_spans_between(since, until)),

totals as (
    select
        cycle_id,
        max(pool_cores) as pool_cores,
        count(*) filter (kind = 'match') as matches,
        count(*) filter (kind = 'rejection') as rejections,
        count(*) filter (kind = 'preemption') as preemptions,
        max(round) as rounds,
        count(*) filter (kind = 'group_quota') > 0 as has_quotas,
        list_sort(list_distinct(list(acct_group) filter (acct_group is not null))) as acct_groups
    from cycle_lines_in('cycle_spans', since, until)
    group by cycle_id
)

select
    pool,
    started_at,
    if(complete, closed_at, null) as ended_at,
    pool_cores,
    matches,
    rejections,
    preemptions,
    rounds,
    if(names_all_groups(complete, has_quotas), coalesce(acct_groups, []), null) as acct_groups,
    cycle_id,
    source,
    source_offset
from cycle_spans
join totals using (cycle_id);

create or replace view cycles as from cycles_between(the_beginning(), the_end());

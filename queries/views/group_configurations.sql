-- One row per change in the groups that a pool's negotiator names.
create or replace macro group_configurations_between(since, until) as table
with cycle_spans as materialized (from cycle_spans_between(since, until)),

named as materialized (
    select cycle_id, acct_group, bool_or(kind = 'group_quota') as has_quota
    from cycle_lines_in('cycle_spans', since, until)
    where acct_group is not null
    group by all
),

digests as (
    select cycle_id, bit_xor(hash(acct_group)) as digest, bool_or(has_quota) as has_quotas
    from named
    group by cycle_id
),

changes as (
    select
        pool,
        -- Other logs often reach further back than NegotiatorLog.
        if(row_number() over logged = 1, the_beginning(), started_at) as known_from,
        cycle_id
    from cycle_spans
    left join digests using (cycle_id)
    where names_all_groups(complete, has_quotas)
    window logged as (partition by pool order by started_at, source_offset)
    qualify coalesce(digest, 0) is distinct from lag(coalesce(digest, 0)) over logged
)

select
    pool,
    known_from,
    cycle_id as configuration_id,
    group_list(list_sort(coalesce(list(acct_group) filter (acct_group is not null), [])))
        as configured
from changes
left join named using (cycle_id)
group by all;

-- A session can narrow this, as it can the views in job_scope.sql.
create or replace view scoped_configurations as
from group_configurations_between(the_beginning(), the_end());

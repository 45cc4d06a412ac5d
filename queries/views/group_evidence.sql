-- One row per group in a cycle: what the log says of it and of its own submitters.
create or replace macro group_evidence_between(since, until) as table
with lines as materialized (
    select
        cycle_id, kind, place, in_round, negotiating_group, acct_group, reason, capped_by,
        pool_cores, quota_cores, used_cores, demand_cores, limit_cores,
        coalesce(submitter, negotiating_with) as submitter
    from cycle_lines_between(since, until)
),

of_groups as (
    select
        cycle_id,
        acct_group,
        arg_min(quota_cores, place) filter (kind = 'group_quota') as quota_cores,
        arg_min(used_cores, place) filter (kind = 'group_quota') as own_used_cores,
        arg_min(demand_cores, place) filter (kind = 'group_quota') as own_demand_cores,
        arg_min(used_cores, place) filter (kind = 'subtree_usage') as subtree_usage,
        arg_min(reason, place) filter (kind = 'group_turn' and in_round = 1) as skip_reason,
        max(limit_cores) filter (kind = 'group_turn' and in_round = 1) as limit_cores,
        count(*) filter (kind = 'group_halted' or reason = 'at or over quota') > 0 as at_limit,
        count(*) filter (kind = 'group_capped' and capped_by != acct_group and in_round = 1) > 0
            as capped_by_parent
    from lines
    where acct_group is not null
    group by all
),

configurations as (
    select cycle_id, group_list(list(acct_group)) as configured from of_groups group by cycle_id
),

of_submitters as (
    select
        cycle_id,
        kind,
        reason,
        submitter_group(submitter, configured) as acct_group,
        -- What only MatchLog holds has no round or turn, and counts.
        coalesce(in_round = 1, true)
            and coalesce(negotiating_group = submitter_group(submitter, configured), true)
                as own_turn
    from lines
    join configurations using (cycle_id)
    where kind in ('submitter_turn', 'rejection', 'submitter_stopped')
),

asks as (
    select
        cycle_id,
        acct_group,
        bool_or(kind != 'submitter_stopped') as asked,
        list(distinct reason) filter (own_turn and kind = 'rejection') as rejected_for,
        list(distinct reason) filter (own_turn and kind = 'submitter_stopped') as stopped_for
    from of_submitters
    group by all
),

pool_sizes as (select cycle_id, max(pool_cores) as pool_cores from lines group by cycle_id)

select
    of_groups.*,
    pool_cores,
    coalesce(asked, false) as asked,
    coalesce(rejected_for, []) as rejected_for,
    coalesce(stopped_for, []) as stopped_for
from of_groups
join pool_sizes using (cycle_id)
left join asks using (cycle_id, acct_group);

-- One row per group in a cycle: what the log says of it and of its own submitters.
create or replace temp table group_evidence as
with figures as materialized (
    select
        cycle_id,
        acct_group,
        arg_min(quota_cores, place) filter (kind = 'group_quota') as quota_cores,
        arg_min(used_cores, place) filter (kind = 'group_quota') as own_used_cores,
        arg_min(demand_cores, place) filter (kind = 'group_quota') as own_demand_cores,
        bool_or(not accepts_surplus and autoregroup is not true) as is_capped,
        arg_min(used_cores, place) filter (kind = 'subtree_usage') as subtree_usage
    from cycle_lines
    where cycle_id is not null and acct_group is not null
    group by all
),

limits as (
    select
        cycle_id,
        coalesce(acct_group, negotiating_group) as acct_group,
        arg_min(reason, place) filter (kind = 'group_turn' and in_round = 1) as skip_reason,
        max(limit_cores) filter (kind = 'group_turn' and in_round = 1) as limit_cores,
        bool_or(kind = 'group_halted' or reason = 'at or over quota') as at_limit,
        bool_or(kind = 'group_capped' and capped_by != acct_group and in_round = 1)
            as capped_by_parent,
        min(limit_cores) filter (kind = 'group_capped' and in_round = 1) as capped_at,
        coalesce(
            bool_or(submitters = 0) filter (in_round = 1),
            -- Release 0.1 kept no ends of turns. One that began and was not halted ran its course.
            bool_and(kind = 'group_capped' or (kind = 'group_turn' and reason is null))
                filter (in_round = 1)
        ) as had_nobody_left
    from turn_lines
    where acct_group is not null or kind in ('turn_halted', 'turn_ended')
    group by all
),

-- Most cycles name the same groups, so a submitter's group is worked out once for them all.
named as materialized (
    select cycle_id, list_sort(list(acct_group)) as names, hash(names) as alike
    from figures
    group by cycle_id
),

of_submitters as materialized (
    select cycle_id, kind, reason, in_round, negotiating_group, submitter, alike
    from turn_lines
    join named using (cycle_id)
    where kind in ('submitter_turn', 'match', 'rejection', 'submitter_stopped')
),

submitters as (
    select submitter, alike, submitter_group(submitter, group_list(names)) as acct_group
    from (select distinct submitter, alike from of_submitters)
    join (select distinct on (alike) alike, names from named) using (alike)
),

-- The negotiator names a submitter, even to skip it, only if it has idle jobs.
asks as (
    select
        cycle_id,
        acct_group,
        true as has_idle_jobs,
        bool_or(rejected_for is not null) as rejected,
        bool_or(starts_with(rejected_for, 'concurrency limit')) as hit_concurrency_limit,
        bool_or(stopped_for = 'schedd_error') as hit_schedd_error,
        bool_or(stopped_for = 'out_of_time') as ran_out_of_time,
        bool_or(stopped_for = 'ceiling') as hit_ceiling
    from (
        select
            *,
            -- What only MatchLog holds has no round or turn, and counts.
            coalesce(in_round = 1, true) and coalesce(negotiating_group = acct_group, true)
                as own_turn,
            if(own_turn and kind = 'rejection', reason, null) as rejected_for,
            if(own_turn and kind = 'submitter_stopped', reason, null) as stopped_for
        from of_submitters
        join submitters on of_submitters.alike = submitters.alike
            and of_submitters.submitter is not distinct from submitters.submitter
    )
    group by all
)

from figures
left join limits using (cycle_id, acct_group)
left join asks using (cycle_id, acct_group);

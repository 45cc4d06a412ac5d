-- One row per line that cycles or requests are derived from, with its cycle if it has one.
create or replace temp table cycle_lines as
with copies as not materialized (
    from chunk_of('negotiator') where kind != 'request'
),

-- Joining by the second spares sorting the lines, which are many.
seconds as (
    select second_of(time) as second, span.*
    from (select distinct pool, time from copies) as e
    asof join cycle_spans as span on e.pool = span.pool and place_of(time) > first_place
    union
    select second_of(started_at), * from cycle_spans
),

lines as (
    select *, second_of(time) as second
    from negotiator_lines('copies')
    join due_stretches using (pool)
    where second_of(time) between since and until
)

select
    lines.pool, cycle_id, id, time, kind, place, origin, round, acct_group, submitter, reason,
    capped_by, pool_cores, quota_cores, used_cores, demand_cores, limit_cores, schedd_address,
    cluster_id, proc_id, slot, victim, submitters, accepts_surplus, autoregroup,
    lines.source, lines.source_offset
from lines
left join seconds
    on lines.pool = seconds.pool and lines.second = seconds.second
    and place >= first_place and place < next_place
    and (last_place is null or place <= last_place or (origin = 'match_log' and time <= closed_at));

-- The lines whose meaning depends on the round and the turns that they are in, with those.
create or replace temp table turn_lines as
select
    cycle_id, id, time, kind, place, origin, acct_group, reason, capped_by, limit_cores, submitters,
    if(origin = 'match_log', null, coalesce(last_value(round ignore nulls) over logged, 1))
        as in_round,
    if(
        origin = 'match_log', null,
        last_value(if(kind = 'group_turn', acct_group, null) ignore nulls) over logged
    ) as negotiating_group,
    coalesce(
        submitter, last_value(if(kind = 'submitter_turn', submitter, null) ignore nulls) over logged
    ) as submitter
from cycle_lines
where cycle_id is not null and kind not in ('group_quota', 'subtree_usage')
window logged as (partition by cycle_id order by place rows unbounded preceding);

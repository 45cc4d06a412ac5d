-- One row per negotiator line that belongs to a cycle, with the round and the turns it is in.
create or replace macro cycle_lines_between(since, until) as table
with in_cycles as (
    select lines.*, cycle_id
    from negotiator_events_between(since, until) as lines
    asof join cycle_spans_between(since, until) as spans
        on lines.pool = spans.pool and lines.place >= spans.first_place
    where last_place is null
        or lines.place <= last_place
        or (origin = 'match_log' and lines.time <= closed_at)
)

select
    *,
    if(origin = 'match_log', null, coalesce(last_value(round ignore nulls) over logged, 1))
        as in_round,
    if(
        origin = 'match_log', null,
        last_value(if(kind = 'group_turn', acct_group, null) ignore nulls) over logged
    )
        as negotiating_group,
    last_value(if(kind = 'submitter_turn', submitter, null) ignore nulls) over logged
        as negotiating_with
from in_cycles
window logged as (partition by cycle_id order by place rows unbounded preceding);

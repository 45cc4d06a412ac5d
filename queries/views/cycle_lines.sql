-- One row per negotiator line that belongs to a cycle.
-- `spans` names a table of the cycle spans of that time.
create or replace macro cycle_lines_in(spans, since, until) as table
-- Joining by the second spares sorting the lines, which are many.
with seconds as (
    select second_of(time) as second, span.*
    from (select distinct pool, time from stored_negotiator where time between since and until) as e
    asof join query_table(spans) as span on e.pool = span.pool and place_of(time) > first_place
    union
    select second_of(started_at), * from query_table(spans)
)

select lines.*, cycle_id
from negotiator_events_between(since, until) as lines
join seconds on lines.pool = seconds.pool and second_of(time) = second
where place >= first_place and coalesce(place < next_place, true)
    and (last_place is null or place <= last_place or (origin = 'match_log' and time <= closed_at));

-- The rows of the table `of_cycles` that depend on the round and the turns they are in, with those.
create or replace macro turns_among(of_cycles) as table
select
    * exclude (origin, round),
    if(origin = 'match_log', null, coalesce(last_value(round ignore nulls) over logged, 1))
        as in_round,
    if(
        origin = 'match_log', null,
        last_value(if(kind = 'group_turn', acct_group, null) ignore nulls) over logged
    )
        as negotiating_group,
    last_value(if(kind = 'submitter_turn', submitter, null) ignore nulls) over logged
        as negotiating_with
from query_table(of_cycles)
where kind not in ('request', 'group_quota', 'subtree_usage')
window logged as (partition by cycle_id order by place rows unbounded preceding);

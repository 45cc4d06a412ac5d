-- One row per `Matched` or `Rejected` line, with the submitter's group.
create or replace macro request_outcomes_between(since, until) as table
with configurations as materialized (from scoped_configurations),

lines as materialized (
    from negotiator_events_between(since, until) where kind in ('match', 'rejection')
),

seconds as (
    select e.*, configuration_id
    from (select distinct pool, time from lines) as e
    asof left join (select pool, known_from, configuration_id from configurations) as c
        on e.pool = c.pool and time >= known_from
),

outcomes as materialized (from lines join seconds using (pool, time)),

submitters as (
    select submitter, configuration_id, submitter_group(submitter, configured) as acct_group
    from (select distinct submitter, configuration_id from outcomes)
    left join configurations using (configuration_id)
),

cycle_spans as materialized (from cycle_spans_between(since, until)),

of_turns as (
    from cycle_lines_in('cycle_spans', since, until)
    where kind in ('group_turn', 'match', 'rejection')
)

select
    outcomes.* exclude (configuration_id) replace (submitters.acct_group as acct_group),
    alias_of(schedd_address) as schedd,
    cycle_id,
    negotiating_group
from outcomes
join submitters on outcomes.submitter = submitters.submitter
    and outcomes.configuration_id is not distinct from submitters.configuration_id
left join (select id, cycle_id, negotiating_group from turns_among('of_turns')) using (id);

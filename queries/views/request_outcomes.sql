-- One row per `Matched` or `Rejected` line, with the submitter's group.
create or replace macro request_outcomes_between(since, until) as table
with outcomes as (
    from negotiator_events_between(since, until) where kind in ('match', 'rejection')
),

in_cycles as (
    select id, cycle_id, negotiating_group
    from cycle_lines_between(since, until)
    where kind in ('match', 'rejection')
)

select
    outcomes.* replace (submitter_group(submitter, configured) as acct_group),
    alias_of(schedd_address) as schedd,
    cycle_id,
    negotiating_group
from outcomes
asof left join group_configurations_between(since, until) as configurations
    on outcomes.pool = configurations.pool and time >= known_from
left join in_cycles using (id);

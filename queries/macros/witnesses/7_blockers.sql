-- One row per span of time in which a witness says that something was blocked. Rows may overlap.
create or replace macro blockers_between(since, until) as table
with cycles as materialized (from cycle_states(retry_before(since), until))

from negotiator_blockers(seconds_after(since, -900), until)
union all by name from match_blockers('cycles', since, until)
union all by name from claim_blockers('cycles', since, until)
union all by name from start_blockers('cycles', since, until)
union all by name from outage_blockers(since, until)
union all by name from schedd_blockers('cycles', since, until);

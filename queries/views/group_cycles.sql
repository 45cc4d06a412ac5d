-- One row per group in a cycle, and whether its figures are those of a starved group.
-- docs/waits.md has the definition.
create or replace view group_standings as
select
    *,
    if(quota_cores is null, null, least(quota_cores, demand_cores)) as entitled_cores,
    if(is_short, used_cores < starving_below * entitled_cores or is_shut_out, is_short)
        as is_underserved,
    if(entitled_cores < used_cores, 0, entitled_cores - used_cores) as deficit_cores
from derived_group_cycles, (select starvation_share() as starving_below);

create or replace view group_cycles as
select
    pool, started_at, acct_group, quota_cores, used_cores, demand_cores,
    if(is_underserved, cause is not null, is_underserved) as starved, cause, waiting,
    deficit_cores, own_used_cores, own_demand_cores, limit_cores, skip_reason, cycle_id, source,
    source_offset
from group_standings
left join (
    select cycle_id, acct_group, cause from starved_cycles(the_beginning(), the_end())
) using (cycle_id, acct_group);

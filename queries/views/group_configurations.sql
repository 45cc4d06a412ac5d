-- One row per change in the groups that a pool's negotiator names.
create or replace macro group_configurations_between(since, until) as table
select
    pool,
    -- Other logs often reach further back than NegotiatorLog.
    if(row_number() over logged = 1, the_beginning(), started_at) as known_from,
    group_list(acct_groups) as configured
from cycles_between(since, until)
where acct_groups is not null
window logged as (partition by pool order by started_at, source_offset)
qualify acct_groups is distinct from lag(acct_groups) over logged;

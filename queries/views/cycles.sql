-- One row per negotiation cycle. One that never finished has no `ended_at`.
create or replace view cycles as
select
    pool, started_at, if(complete, closed_at, null) as ended_at, pool_cores, matches, rejections,
    preemptions, rounds, acct_groups, cycle_id, source, source_offset
from derived_cycles;

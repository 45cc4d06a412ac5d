-- One row per `Matched` line. A match is no job start: a claim can run many jobs, or none.
create or replace view matches as
select
    pool,
    schedd,
    time,
    cluster_id,
    proc_id,
    submitter,
    acct_group,
    negotiating_group,
    slot,
    machine_of(slot) as machine,
    victim is not null as preempted,
    victim,
    cycle_id,
    id,
    source,
    source_offset
from derived_requests
where kind = 'match';

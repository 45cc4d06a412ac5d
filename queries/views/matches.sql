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
    request.victim is not null as preempted,
    -- Of a partitionable slot, the line gives only how many of its parts were taken.
    if(victim like '% dslots', null, request.victim) as victim,
    cycle_id,
    id,
    source,
    source_offset,
    job_schedd
from request_lines as request
where kind = 'match';

-- One row per failed attempt to claim a match, or to activate a claim.
create or replace view claim_failures as
select
    pool,
    schedd,
    time,
    cluster_id,
    proc_id,
    submitter,
    machine_at(slot, startd_address) as machine,
    slot,
    if(reason = 'refused', 'claim_refused', 'machine_unreachable') as cause,
    text as detail,
    source,
    source_offset
from derived_daemon_lines
where kind = 'claim_failed';

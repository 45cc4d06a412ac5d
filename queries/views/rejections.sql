-- One row per `Rejected` line. A request is rejected again in every spin, round and cycle.
create or replace view rejections as
select
    pool,
    schedd,
    time,
    cluster_id,
    proc_id,
    submitter,
    acct_group,
    negotiating_group,
    reason,
    cycle_id,
    id,
    source,
    source_offset,
    job_schedd
from request_lines
where kind = 'rejection';

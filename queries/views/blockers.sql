-- One row per span of time, within one hour, in which a witness says that a subject was blocked.
create or replace view blockers as
select
    pool, about, schedd, cluster_id, proc_id, submitter, acct_group, since, until, cause,
    blocked_by, detail, witness, proven, source, source_offset
from derived_blockers;

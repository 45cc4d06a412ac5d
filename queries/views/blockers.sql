-- One row per span of time in which a witness says that something was blocked.
create or replace view blockers as
select
    pool, about, schedd, cluster_id, proc_id, submitter, acct_group, since,
    nullif(until, the_end()) as until, cause, blocked_by, detail, witness, proven,
    source, source_offset
from blockers_between(the_beginning(), the_end());

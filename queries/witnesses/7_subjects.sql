-- Whom a blocker can be about, from the narrowest to the widest. The negotiator names only the
-- first of a submitter's `alike` jobs, whatever their clusters.
create or replace macro width_of(about)
    as list_position(['job', 'cluster', 'alike', 'submitter', 'group', 'schedd', 'pool'], about);

-- The keys of those subjects, for a job or a blocker.
create or replace macro subjects_of(e) as [
    hash(1, e.pool, e.schedd, e.cluster_id, e.proc_id),
    hash(2, e.pool, e.schedd, e.cluster_id),
    hash(3, e.pool, e.schedd, e.submitter),
    hash(4, e.pool, e.submitter),
    hash(5, e.pool, e.acct_group),
    hash(6, e.pool, e.schedd),
    hash(7, e.pool)
];

-- The rows of a table of moments, each with the time for which it explains a wait: until the next
-- cycle tries again, for at most five minutes. Where no cycle is logged, two are allowed.
create or replace macro until_retried(moments, cycles) as table
select
    moment.*, if(time < holds_until, started_at, null) as cycle_at, time as since,
    if(time < holds_until, least(holds_until, seconds_after(time, 300)), seconds_after(time, 120))
        as until
from query_table(moments) as moment
asof left join query_table(cycles) as cycle on moment.pool = cycle.pool and time >= started_at;

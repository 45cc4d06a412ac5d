-- One row per `Matched` line for the clusters of a table, with the time for which it counts.
create or replace macro matches_of(clusters, cycles, since, until) as table
with lines as (
    select * replace (job_schedd as schedd, without_domain(submitter) as submitter)
    from request_lines
    where kind = 'match' and time between retry_before(since) and until
        and cluster_id in (select cluster_id from query_table(clusters))
)

from until_retried('lines', cycles);

-- The witness of matches that came to nothing: one row per job and cycle with as many failed claims
-- as matches. A cycle can name one job in many matches, which go to any of its alike jobs.
create or replace macro match_blockers(cycles, since, until) as table
with failures as materialized (
    from claim_failures where time between retry_before(since) and retry_after(until)
),

suspects as (
    select cluster_id from derived_requests
    where time between retry_before(since) and until
        and machine_of(slot) in (select machine from failures)
)

select
    line.pool, line.schedd, line.cluster_id, line.proc_id, line.submitter, acct_group,
    'job and alike' as about, min(line.time) as since, max(line.until) as until,
    min(cause) as cause, 'failed_claim' as witness,
    arg_min(machine, (cause, machine)) as machine,
    arg_min(machine, (cause, machine)) as blocked_by,
    arg_min(detail, (cause, machine, detail)) as detail, true as proven,
    arg_min(failure.source, (failure.time, failure.source_offset)) as source,
    arg_min(failure.source_offset, (failure.time, failure.source_offset)) as source_offset
from matches_of('suspects', cycles, since, until) as line
left join failures as failure
    on failure.pool = line.pool and machine = machine_of(line.slot)
    and failure.time >= line.time and failure.time < line.until
    and coalesce(failure.schedd = line.schedd, true)
    and coalesce(failure.cluster_id = line.cluster_id, true)
    and coalesce(without_domain(failure.submitter) = line.submitter, true)
group by line.pool, line.schedd, line.cluster_id, line.proc_id, line.submitter, acct_group, cycle_id
having count(distinct (failure.time, failure.source_offset)) filter (cause is not null)
    >= count(distinct id);

-- The witness of failed claims in a time that no NegotiatorLog covers.
create or replace macro claim_blockers(cycles, since, until) as table
with failures as (
    from claim_failures
    where time between retry_before(since) and until and proc_id is not null
)

select
    pool, schedd, cluster_id, proc_id, 'job' as about, failure.since, failure.until, cause,
    'failed_claim' as witness, machine as blocked_by, detail, machine, false as proven,
    source, source_offset
from until_retried('failures', cycles) as failure
where not is_in_cycle;

select 1 from derived_requests where is_in_chunk(time) limit 1;

-- One row per job and cycle that matched it. A cycle can name one job in many matches, which go to
-- any of its alike jobs, so they came to nothing only if as many claims failed.
create or replace temp table due_matches as
with lines as (
    select * replace (job_schedd as schedd, without_domain(submitter) as submitter)
    -- Stored blockers do not depend on `admin_logs_only`, as the view request_lines does.
    from derived_requests left join derived_schedd_addresses using (pool, schedd_address)
    where kind = 'match' and is_in_chunk(time)
)

select
    line.pool, line.schedd, line.cluster_id, line.proc_id, line.submitter, acct_group,
    min(cycle_at) as cycle_at, min(line.time) as since, max(line.until) as until,
    min(machine_of(line.slot)) as machine,
    min(line.source) as source, min(line.source_offset) as source_offset,
    if(
        count(distinct (failure.time, failure.source_offset)) filter (cause is not null)
            >= count(distinct id),
        min({cause: cause, machine: failure.machine, detail: detail, source: failure.source,
            source_offset: failure.source_offset}) filter (cause is not null),
        null
    ) as failed_claim
from until_retried('lines', 'due_cycles') as line
left join (from claim_failures where is_in_chunk(time)) as failure
    on failure.pool = line.pool and failure.machine = machine_of(line.slot)
    and failure.time >= line.time and failure.time < line.until
    and coalesce(failure.schedd = line.schedd, true)
    and coalesce(failure.cluster_id = line.cluster_id, true)
    and coalesce(without_domain(failure.submitter) = line.submitter, true)
group by
    line.pool, line.schedd, line.cluster_id, line.proc_id, line.submitter, acct_group,
    coalesce(cycle_at, line.time);

insert into witnessed by name
select
    * exclude (cycle_at, failed_claim), ['job'] as about, 'starting' as cause, 'match' as witness,
    'matched' as detail, true as proven
from due_matches where failed_claim is null
union all by name
select
    * exclude (cycle_at, failed_claim, machine) replace (cycle_at as since, since as until),
    ['job'] as about, 'next_cycle' as cause, 'later_match' as witness,
    'its turn in the cycle had not come' as detail, true as proven
from due_matches where cycle_at < due_matches.since
union all by name
select
    * exclude (cycle_at, failed_claim, machine, source, source_offset), unnest(failed_claim),
    ['cluster', 'alike'] as about, 'failed_claim' as witness, failed_claim.machine as blocked_by,
    true as proven
from due_matches where failed_claim is not null;

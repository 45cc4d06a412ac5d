-- The negotiator's matches and rejections for the submitters and clusters of the table `jobs`.
create or replace macro requests_about(jobs, since, until) as table
with wanted as (
    select submitter
    from (select distinct submitter from derived_requests where time between since and until)
    where without_domain(submitter) in (select coalesce(submitter, owner) from query_table(jobs))
)

select
    pool, job_schedd as schedd, cluster_id, proc_id, cycle_id, submitter, acct_group, time,
    kind = 'match' as is_match, slot, reason
from request_lines
where time between since and until and job_schedd is not null and cycle_id is not null
    and (submitter in (from wanted) or cluster_id in (select cluster_id from query_table(jobs)));

-- One row per cycle and cluster in the table `requests`: why its idle jobs stayed idle.
-- `states` and `bars` name tables of cycle states and group bars.
create or replace macro cluster_verdicts(requests, states, bars, since, until) as table
with asked as materialized (
    select
        pool, schedd, cluster_id, cycle_id, without_domain(min(line.submitter)) as submitter,
        min(acct_group) as acct_group, day_number(min(time)) as day,
        count_if(is_match) as matches, matches > 0 as was_matched,
        min(if(starts_with(reason, 'concurrency limit'), reason, null)) as at_concurrency_limit,
        min(if(
            reason in ('PREEMPTION_REQUIREMENTS == False', 'insufficient priority'), reason, null
        )) as fits_busy_slot,
        min(if(reason like '% exceeded', reason, null)) as at_share,
        min(reason) as reason
    from query_table(requests) as line
    group by pool, schedd, cluster_id, cycle_id
),

failures as (
    select
        failure.pool, schedd, cluster_id, cycle_id, count(*) as failures,
        arg_max({cause: cause, detail: detail, machine: machine}, (time, source_offset)) as failure
    from (from claim_failures where time between since and until) as failure
    asof join query_table(states) as state on failure.pool = state.pool and time >= started_at
    group by all
),

-- Only these verdicts depend on whether the cluster fits any machine.
refused as (from asked where not was_matched and fits_busy_slot is null),

judged as (
    select
        *,
        case
            when was_matched and failures >= matches then failure.cause
            when at_concurrency_limit is not null then 'concurrency_limit'
            -- A match uses up its machine for the cycle, so a rejection after it says nothing.
            when was_matched then coalesce(bar, if(seems_full, 'pool_full', 'next_cycle'))
            -- A full pool hides that a job fits nothing, until free machines turn it away.
            when reason = 'no match found' and fits_nothing then 'no_match'
            when is_memory_full and (fits_busy_slot is not null or fits) and bar is null
                then 'memory_full'
            when fits_busy_slot is not null then 'pool_full'
            when at_share is not null then coalesce(bar, 'group_limit')
            when reason = 'no match found'
                then coalesce(bar, if(seems_full and fits, 'pool_full', 'no_match'))
        end as cause
    from asked
    join (select * exclude (pool) from query_table(states)) using (cycle_id)
    left join (select * exclude (pool) from query_table(bars)) using (cycle_id, acct_group)
    left join failures using (pool, schedd, cluster_id, cycle_id)
    left join cluster_fits('refused', since, until) using (pool, schedd, cluster_id, day)
)

select
    pool, schedd, cluster_id, submitter, cycle_id, started_at, holds_until, failure, cause,
    case
        when cause = failure.cause then failure.detail
        when cause = bar then bar_detail
        when cause = 'memory_full' then 'cores were free, but other jobs held the memory'
        when cause = 'next_cycle' then 'other jobs of its cluster were matched first'
        when cause = 'pool_full' and fits_busy_slot is null
            then 'about as many cores were busy as ever'
        else coalesce(at_concurrency_limit, fits_busy_slot, at_share, reason)
    end as detail,
    if(cause = failure.cause, failure.machine, null) as machine,
    cause = 'memory_full' or (cause = 'pool_full' and fits_busy_slot is null and bar is null)
        as is_guess
from judged;

-- One row per cycle and cluster that the negotiator names: why its idle jobs stayed idle.
-- `states` and `bars` name tables of cycle states and group bars. Only the submitters and clusters
-- of the table `jobs` are looked at.
create or replace macro cluster_verdicts(jobs, states, bars, since, until) as table
with wanted as (
    select submitter
    from (select distinct submitter from derived_requests where time between since and until)
    where without_domain(submitter) in (select coalesce(submitter, owner) from query_table(jobs))
),

asked as materialized (
    select
        pool, job_schedd as schedd, cluster_id, cycle_id,
        without_domain(min(request_lines.submitter)) as submitter,
        min(acct_group) as acct_group, day_number(min(time)) as day,
        list_sort(list({time: time, proc_id: proc_id, slot: slot}) filter (kind = 'match'))
            as all_matches,
        list(proc_id) filter (kind = 'rejection') as rejected,
        bool_or(kind = 'match') as was_matched,
        min(reason) filter (starts_with(reason, 'concurrency limit')) as at_concurrency_limit,
        min(reason) filter (reason in ('PREEMPTION_REQUIREMENTS == False', 'insufficient priority'))
            as fits_busy_slot,
        min(reason) filter (reason like '% exceeded') as at_share,
        min(reason) as reason
    from request_lines
    where time between since and until and job_schedd is not null and cycle_id is not null
        and (submitter in (from wanted) or cluster_id in (select cluster_id from query_table(jobs)))
    group by pool, job_schedd, cluster_id, cycle_id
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
            when failures >= len(all_matches) then failure.cause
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
    left join (select * exclude (pool) from few(bars)) using (cycle_id, acct_group)
    left join failures using (pool, schedd, cluster_id, cycle_id)
    left join cluster_fits('refused', since, until) using (pool, schedd, cluster_id, day)
)

select
    pool, schedd, cluster_id, submitter, cycle_id, started_at, holds_until, failure,
    [line.proc_id for line in all_matches] as matched_procs,
    -- One job can be named in many matches, of which the first counts.
    list_filter(all_matches, lambda line, n: list_position(matched_procs, line.proc_id) = n)
        as matches,
    [proc for proc in list_distinct(rejected) if list_contains(matched_procs, proc) is not true]
        as rejected_procs,
    cause,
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

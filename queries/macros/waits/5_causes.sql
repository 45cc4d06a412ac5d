-- One row per span of time in which one cause held for a job, or for all the jobs of a cluster,
-- submitter, group or schedd. It is whole only for the table `jobs`.
create or replace macro wait_causes(jobs, since, until) as table
with states as materialized (from cycle_states(since, until)),

bars as materialized (from group_bars(since, until)),

requests as materialized (from requests_about(jobs, since, until)),

verdicts as materialized (from cluster_verdicts('requests', 'states', 'bars', since, until)),

-- A cycle can name one job in many matches, of which the first counts.
named_jobs as materialized (
    select subject, match, started_at, holds_until, cause, detail, machine, is_guess, failure
    from (
        select
            cycle_id, of_cluster(pool, schedd, cluster_id) as its_cluster,
            of_job(pool, schedd, cluster_id, proc_id) as subject,
            min(if(is_match, {time: time, slot: slot}, null)) as match
        from requests
        group by all
    ) as job
    join verdicts
        on job.cycle_id = verdicts.cycle_id and its_cluster = of_cluster(pool, schedd, cluster_id)
),

by_cycle as (
    select
        level_job() as level, subject, started_at, holds_until,
        cause, detail, machine, is_guess as inferred
    from named_jobs where match is null
    union all
    select
        level_cluster(), of_cluster(pool, schedd, cluster_id), started_at, holds_until,
        cause, detail, machine, true
    from verdicts
    union all
    -- The negotiator names only the first of many alike jobs, whatever their clusters.
    select
        level_submitter(), of_submitter(pool, schedd, submitter), started_at, holds_until,
        min(cause), min(detail), min(machine), true
    from verdicts
    group by pool, schedd, submitter, started_at, holds_until
    having min(cause) = max(cause)
    union all
    select
        level_group(), of_group(pool, acct_group), started_at, holds_until,
        bar, bar_detail, null, true
    from bars join (select * exclude (pool) from states) using (cycle_id)
    where has_demand and acct_group in (select negotiated_group from query_table(jobs))
),

-- Consecutive cycles that say the same make one span. Each cycle's start cancels the end of the one
-- before, which leaves the edges.
edges as (
    select level, subject, cause, detail, machine, inferred, time, sum(change) as change
    from (
        select *, unnest([started_at, holds_until]) as time, unnest([1, -1]) as change
        from by_cycle where cause is not null
    )
    group by all
    having sum(change) != 0
),

spans as (
    select
        level, subject, cause, detail, machine, inferred,
        unnest(list_sort(list(time) filter (change > 0))) as started_at,
        unnest(list_sort(list(time) filter (change < 0))) as ended_at
    from edges
    group by level, subject, cause, detail, machine, inferred
)

from spans
union all
from setbacks('states', since, until)
union all
select
    if(failure is null, level_match(), level_job()), subject,
    coalesce(failure.cause, 'starting'), coalesce(failure.detail, 'matched'),
    coalesce(failure.machine, machine_of(match.slot)), false, match.time, holds_until
from named_jobs where match.time < holds_until
union all
-- Outages of one daemon can overlap, as when a pool has two negotiators. Spans must not.
select
    if(daemon = 'schedd', level_schedd(), level_negotiator()), of_schedd(pool, reach.schedd),
    daemon || '_down', 'the ' || daemon || ' was not running', null, false,
    greatest(started_at, since, max(coalesce(ended_at, the_end())) over earlier) as down_from,
    coalesce(ended_at, the_end()) as down_until
from outages_since(seconds_after(since, -7 * 86400)) as outages
join (select distinct pool, schedd from derived_reaches where schedd is not null) as reach
    using (pool)
where (daemon = 'negotiator' or (daemon = 'schedd' and outages.schedd = reach.schedd))
    and started_at <= until and coalesce(ended_at >= since, true)
window earlier as (
    partition by pool, reach.schedd, daemon order by started_at, ended_at
    rows between unbounded preceding and 1 preceding
)
qualify down_from < down_until;

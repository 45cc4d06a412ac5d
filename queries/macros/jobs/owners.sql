-- Whom a finding concerns. `jobs` is a table with the columns of period_jobs.

-- One row per DAG that ran a script. A copied log has lost its owner, but its jobs have not.
create or replace macro dag_owners_among(jobs, since) as table
with scripts as (
    select pool, schedd, dag, time, unnest([cluster_id, dagman_id]) as cluster_id
    from derived_script_runs where time >= since
)

select pool, dag, list(distinct owner) as owners
from scripts
join query_table(jobs) using (pool, schedd, cluster_id)
where coalesce(submitted_at <= time, true) and coalesce(epoch(time - finished_at) < 86400, true)
group by pool, dag;

-- One row per machine on which claims failed for one cause.
create or replace macro claim_owners_among(jobs, wanted_cause, since, until) as table
select pool, claim.machine, list(distinct job.owner) as owners
from claim_failures as claim
join query_table(jobs) as job using (pool, schedd, cluster_id, proc_id)
where cause = wanted_cause and time between since and until
    and coalesce(submitted_at <= time, true) and coalesce(time <= finished_at, true)
group by all;

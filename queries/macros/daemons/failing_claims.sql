-- One row per machine whose claims keep failing for one cause. Any machine refuses a claim now and
-- then, because the negotiator's picture of it is some minutes old.
create or replace macro failing_claims(wanted_cause, since, until) as table
with failures as (
    select
        *,
        cluster_id || '.' || proc_id as job,
        if(job is null, 0, count(*) over (partition by pool, machine, schedd, job)) as of_job
    from claim_failures
    where cause = wanted_cause and time between since and until
),

machines as (
    select
        pool, machine,
        count(*) as failures,
        count(distinct (schedd, job)) filter (job is not null) as jobs,
        max((of_job, job))[1] as most_of_one_job,
        max((of_job, job))[2] as job,
        max((time, detail))[2] as words,
        min(time) as first_at,
        max(time) as last_at,
        list_distinct([min(claim_line(e)), max(claim_line(e))]).list_sort() as evidence
    from failures as e
    group by pool, machine
),

offers as (
    select pool, machine_of(slot) as machine, count(*) as matches
    from derived_requests
    where kind = 'match' and time between since and until and pool in (select pool from machines)
    group by all
)

select *, machine as subject, time_text(first_at) as first_time, time_text(last_at) as last_time
from machines
left join offers using (pool, machine)
where most_of_one_job >= 3 or (failures >= 3 and 2 * failures >= matches);

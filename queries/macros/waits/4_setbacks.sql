-- One row per failed start of a job, and per failed claim that no logged cycle accounts for, with
-- the time for which it explains the job's waiting. `states` names a table of cycle states.
create or replace macro setbacks(states, since, until) as table
with failures as (
    select
        pool, schedd, cluster_id, proc_id, time, 'starting' as cause, reason as detail,
        blamed_machine(reason) as machine
    from job_steps
    where time between since and until and code in (ulog_shadow_exception(), ulog_evicted())
        and machine is not null
    union all
    select pool, run.schedd, cluster_id, proc_id, ended_at, 'starting', text, machine
    from derived_daemon_lines join sound_runs as run using (pool, cluster_id, proc_id)
    where reason = 'not_started' and time between since and until
        and ended_at between since and until
        and epoch(time) between epoch(started_at) - 2 and epoch(ended_at) + 2
    union all
    select pool, schedd, cluster_id, proc_id, time, cause, detail, machine
    from claim_failures where time between since and until and proc_id is not null
),

-- The same events also end runs that had begun well.
unstarted as (
    from few('failures') as failures
    anti join (from sound_runs where ended_at between since and until) as run
        on is_same_job_id(failures, run) and cause = 'starting'
        and abs(epoch(time) - epoch(ended_at)) <= 5 and epoch(ended_at) - epoch(started_at) > 5
),

cycles as (
    select
        pool, started_at, holds_until,
        lead(started_at) over (partition by pool order by started_at) as next_cycle_at
    from (
        select pool, started_at, holds_until from query_table(states)
        union all
        select distinct pool, the_beginning(), the_beginning() from derived_reaches
    )
)

select
    if(cause = 'starting', level_failed_start(), level_job()) as level,
    of_job(unstarted.pool, schedd, cluster_id, proc_id) as subject,
    cause, if(cause = 'starting', 'its start failed: ', '') || detail as detail, machine,
    cause != 'starting' as inferred, time as failed_at,
    -- By default the negotiator tries again within a minute.
    least(
        lead(time) over (partition by subject order by time, cause, unstarted.detail, machine),
        next_cycle_at, seconds_after(time, 120)
    ) as explains_until
from unstarted
asof join cycles on unstarted.pool = cycles.pool and time >= started_at
where cause = 'starting' or time >= holds_until
qualify failed_at < explains_until;

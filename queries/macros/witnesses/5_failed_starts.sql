-- The witness of starts that failed before the job began to execute.
create or replace macro start_blockers(cycles, since, until) as table
with failures as (
    select
        pool, schedd, cluster_id, proc_id, time, reason, blamed_machine(reason) as machine,
        source, source_offset
    from job_steps
    where time between retry_before(since) and until
        and code in (ulog_shadow_exception(), ulog_evicted()) and machine is not null
    union all
    select
        pool, run.schedd, cluster_id, proc_id, ended_at, text, machine,
        line.source, line.source_offset
    from derived_daemon_lines as line join sound_runs as run using (pool, cluster_id, proc_id)
    where reason = 'not_started' and ended_at between retry_before(since) and until
        and epoch(time) between epoch(started_at) - 2 and epoch(ended_at) + 2
),

-- The same events also end runs that had begun well.
unstarted as (
    from few('failures') as failures
    anti join (from sound_runs where ended_at >= seconds_after(since, -600)) as run
        on is_same_job_id(failures, run)
        and abs(epoch(time) - epoch(ended_at)) <= 5 and epoch(ended_at) - epoch(started_at) > 5
)

select
    pool, schedd, cluster_id, proc_id, 'job' as about, failure.since, failure.until,
    'starting' as cause, 'failed_start' as witness, machine as blocked_by,
    'its start failed: ' || reason as detail, machine, true as proven, source, source_offset
from until_retried('unstarted', cycles) as failure;

select 1 from derived_job_steps
where is_in_chunk(time) and code in (ulog_shadow_exception(), ulog_evicted())
    and blamed_machine(reason) is not null
union all select 1 from derived_daemon_lines where reason = 'not_started' limit 1;

-- Starts that failed before the job began to execute.
insert into witnessed by name
with ended as not materialized (from sound_runs where is_in_chunk(ended_at)),

failures as (
    select
        pool, schedd, cluster_id, proc_id, time, reason, blamed_machine(reason) as machine,
        source, source_offset
    from derived_job_steps
    where is_in_chunk(time) and by_admin_logs is not true
        and code in (ulog_shadow_exception(), ulog_evicted()) and machine is not null
    union all
    select
        pool, run.schedd, cluster_id, proc_id, ended_at, text, machine,
        line.source, line.source_offset
    from derived_daemon_lines as line join ended as run using (pool, cluster_id, proc_id)
    where reason = 'not_started'
        and epoch(time) between epoch(started_at) - 2 and epoch(ended_at) + 2
),

-- The same events also end runs that had begun well.
unstarted as (
    from failures anti join ended as run
        on is_same_job_id(failures, run)
        and abs(epoch(time) - epoch(ended_at)) <= 5 and epoch(ended_at) - epoch(started_at) > 5
)

select
    pool, schedd, cluster_id, proc_id, ['job'] as about, since, until, 'starting' as cause,
    'failed_start' as witness, machine as blocked_by, 'its start failed: ' || reason as detail,
    machine, true as proven, source, source_offset
from until_retried('unstarted', 'due_cycles');

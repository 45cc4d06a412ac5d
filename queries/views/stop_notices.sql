-- One row per time that a log says why a job was stopped or could not start. Several logs may tell
-- of one stop. The negotiator tells only of its decision, which the job may outlive by retiring.
create or replace view stop_notices as
with notices as (
    from derived_daemon_lines
    where kind = 'job_stopped'
    -- A shadow repeats itself until its job has gone.
    qualify row_number() over (
        partition by pool, schedd, origin, host, slot, cluster_id, proc_id, time, text
        order by source_offset, id
    ) = 1
),

-- A machine's own logs name neither the schedd nor the slot in full. The job's run does.
placed as (
    select notice.id, any_value({schedd: run.schedd, slot: run.slot, machine: run.machine}) as run
    from notices as notice
    join sound_runs as run using (pool, cluster_id, proc_id)
    where epoch(time) >= epoch(run.started_at) - 2
        and epoch(time) <= coalesce(epoch(run.ended_at) + 2, 1e12)
        and (origin != 'shadow_log' or run.schedd = notice.schedd)
        and coalesce(lower(split_part(run.slot, '@', 1)) = lower(notice.slot), true)
    group by notice.id
    having count(distinct (run.schedd, run.slot, run.machine)) = 1
)

select
    pool,
    if(origin = 'shadow_log', schedd, run.schedd) as schedd,
    time,
    case origin
        when 'negotiator_log' then machine_of(slot)
        when 'shadow_log' then run.machine
        else coalesce(run.machine, host)
    end as machine,
    coalesce(run.slot, slot) as slot,
    cluster_id,
    proc_id,
    case
        when reason in ('rank', 'priority') then reason || '_preemption'
        when reason in ('preempt_expression', 'draining', 'shutdown') then 'machine_policy'
        when reason = 'vacate_command' then 'command'
        when reason = 'lease_expired' then 'schedd_lost'
        when reason = 'starter_died' then 'system_error'
        when reason = 'out_of_memory' then 'memory_limit'
        when reason = 'not_started' then 'start_failure'
        when reason = 'removed' then 'job_policy'
        when reason_code in (21, 34) and reason_subcode = 102 then 'memory_limit'
        else stop_cause(if(reason = 'exception', vacated_by_exception(), reason_code), text)
    end as stopped_by,
    text as detail,
    origin,
    source,
    source_offset
from notices
left join placed using (id);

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
    stopped_by,
    text as detail,
    origin,
    source,
    source_offset
from notices
left join placed using (id);

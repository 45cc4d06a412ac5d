-- The fields of model/jobs/records.py's Ad. A figure that no job can have is unknown.
with ads as (
    select
        *, schedd_in(global_job_id) as named_schedd,
        if(kind = 'job_history', named_schedd, null) as last_name,
        -- A finished job that was left in the queue is cleared from it by a removal.
        if(status = status_removed() and last_status = status_completed(), last_status, status)
            as true_status,
        -- A dump of chosen attributes may have only the job's first start, or only its total time.
        plausible_epoch(coalesce(last_started, case
            when wall_seconds > 0 and (status = status_completed() or first_started is null)
                then (epoch(time) - plausible_seconds(wall_seconds))::bigint
            when wall_seconds > 0 or status = status_completed() then first_started
        end)) as last_start
    from (from chunk_of('history') where cluster_id in (from due_clusters))
    join due_jobs using (pool, schedd, cluster_id, proc_id)
)

select
    id_number, id, epoch(time) as time, kind = 'job_epoch' as is_epoch, source, source_offset,
    -- Under one name there may be two schedds, whose jobs have the same id and queue time. Only
    -- their last ads tell them apart, since a job's owner can edit its GlobalJobId meanwhile.
    if(
        list_contains(list(last_name) over alike, named_schedd), named_schedd,
        coalesce(min(last_name) over alike, min(named_schedd) over alike)
    ) as own_schedd,
    named_schedd, owner, acct_group, submitter_for(accounting_group, acct_group) as submitter,
    universe, true_status as status, last_status, exit_code, signal, reason, holds, hold_reason,
    hold_code, vacate_reason, vacate_code, slot, machine_of(slot) as machine, remote_pool,
    -- A user can set RoutedToJobId too, but a job that was routed has had no slot.
    slot is null and routed_to is not null as is_routed,
    -- A schedd that crashes during a run forgets to count its start.
    if(
        true_status = status_completed() and last_start is not null,
        greatest(plausible_count(starts), 1),
        coalesce(plausible_count(starts), (last_start is not null)::int)
    ) as starts,
    -- No slot has no cores.
    plausible_count(nullif(cores, 0)) as cores, last_start as last_started,
    plausible_count(columns(['shadow_starts', 'nodes', 'gpus', 'request_cores', 'request_gpus'])),
    plausible_epoch(columns(['queued', 'first_started', 'last_executing', 'last_checkpoint'])),
    plausible_seconds(columns('^(wall|last_wall|suspended|committed)_seconds')),
    plausible_mb(columns(['memory_mb', 'request_memory_mb'])), resident_kb / 1024 as used_memory_mb,
    plausible_cpu_seconds(run_user_seconds) + plausible_cpu_seconds(run_system_seconds)
        as cpu_seconds,
    plausible_cpu_seconds(total_user_seconds) + plausible_cpu_seconds(total_system_seconds)
        as total_cpu_seconds
from ads
window alike as (partition by id_number, ads.queued)
order by id_number;

-- One row per execution on a slot: those that events show, and those that only history does.
create or replace view runs as
-- How far a schedd's data reaches. A date in one user's log must not lengthen others' runs.
with horizons as (
    select
        pool, schedd, coalesce(max(last_at) filter (origin = 'event_log'), max(last_at)) as horizon
    from job_log_spans
    group by all
)

select
    pool, schedd, cluster_id, proc_id, node, owner, acct_group, machine, slot, cores, gpus,
    memory_mb, request_memory_mb, used_memory_mb, started_at, ended_at,
    coalesce(ended_at, greatest(horizon, last_known_at)) as counted_until,
    outcome, exit_code, signal,
    epoch(counted_until) - epoch(started_at) as wall_seconds,
    cpu_seconds,
    suspended_seconds + coalesce(epoch(counted_until) - epoch(suspended_since), 0)
        as suspended_seconds,
    wasted_on,
    estimated_because is not null as estimated,
    estimated_because, job_id, source, source_offset, end_source, end_source_offset
from as_settings_have('derived_runs')
left join horizons using (pool, schedd);

create temp table machine_runs as
select
    pool, schedd, cluster_id, proc_id, owner, acct_group, cores, started_at, counted_until,
    wall_seconds, stopped_by, stop_detail, result_text(exit_code, signal) as result,
    case
        when is_failure(wasted_on) then 'failed'
        when stopped_by is null then 'running'
        when stopped_by = 'exit' then 'ended'
        else 'stopped'
    end as state
from runs
where pool = $pool and machine = $name and counted_until >= $since
    and coalesce(started_at < $until, true) and is_seen(owner, acct_group);

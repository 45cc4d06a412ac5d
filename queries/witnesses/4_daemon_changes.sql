-- Without any of these lines, there is no outage.
create or replace view outage_signs as
select time from derived_landmarks where kind in ('negotiator_started', 'negotiator_stopped')
union all select time from derived_daemon_lines where daemon is not null;

-- One row per line that says that a daemon went up or down, in its own log or in the master's.
create or replace macro daemon_changes(since) as table
with logged as (
    select
        *,
        origin = 'master_log' and daemon != 'master' as by_master,
        -- The master names a daemon when it ends, and its own log does when it starts.
        coalesce(name, first_value(name ignore nulls) over (
            partition by pool, schedd, host, daemon, pid
            order by time, kind, id rows between current row and unbounded following
        )) as known_name
    from derived_daemon_lines
    where daemon is not null and time >= since
),

landmarks as not materialized (from derived_landmarks where time >= since),

negotiator_starts as (from landmarks where kind = 'negotiator_started'),

-- A start that follows a cycle in the same file, with no exit between, shows a crash.
negotiator_crashes as (
    select start.pool, start.source, start.source_offset, max(earlier.time) as time,
        start.time as back_at
    from negotiator_starts as start
    join landmarks as earlier using (pool, file_id)
    where earlier.place < start.place
    group by all
    having arg_max(earlier.kind, earlier.place) not in ('negotiator_stopped', 'log_opened')
),

changes as (
    select
        pool, schedd, host, daemon, known_name as name, pid, time, by_master,
        kind = 'daemon_started' as is_start, crashed, reason, text as detail, source, source_offset
    from logged
    union all by name
    select
        pool, schedd, host, daemon, name, to_timestamp(down_since) as time, time as back_at,
        true as crashed, text as detail, source, source_offset
    from logged
    where down_since between 0 and epoch(time)
    union all by name
    select pool, 'negotiator' as daemon, time, kind = 'negotiator_started' as is_start,
        false as crashed, source, source_offset
    from landmarks
    where kind in ('negotiator_started', 'negotiator_stopped')
    union all by name
    select *, 'negotiator' as daemon, true as crashed from negotiator_crashes
)

select * replace (
    coalesce(by_master, false) as by_master,
    coalesce(is_start, false) as is_start,
    -- A log whose banner was not read is from the one host that its source's other logs name.
    coalesce(host, if(min(host) over peers = max(host) over peers, min(host) over peers, null))
        as host
)
from changes
window peers as (partition by pool, if(daemon = 'negotiator', null, schedd));

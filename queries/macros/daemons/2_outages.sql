-- One row per stretch in which a daemon was down, as the lines from a given time on tell it.
create or replace macro outages_since(since) as table
with changes as materialized (
    select *, coalesce(host, schedd, '') as site
    from daemon_changes(since)
),

restarted as (
    select down.*, coalesce(min(down.back_at), min(up.time)) as restarted_at
    from (from changes where not is_start) as down
    left join (from changes where is_start) as up
        on (up.pool, up.daemon, up.site) = (down.pool, down.daemon, down.site)
        and coalesce(up.name = down.name, true)
        and (up.time > down.time or (up.time = down.time and coalesce(up.pid != down.pid, true)))
    group by all
),

-- Where the master tells of an outage too, its account is taken: it knows how the process ended.
merged as (
    from restarted as own
    where by_master or not exists (
        from restarted as master
        where master.by_master
            and (master.pool, master.daemon, master.site) = (own.pool, own.daemon, own.site)
            and coalesce(master.name = own.name, true)
            and master.time <= coalesce(own.restarted_at, the_end())
            and coalesce(master.restarted_at, the_end()) >= own.time
    )
),

-- The master does not say what a schedd calls itself. The source of its SchedLog does.
schedds as (
    select pool, site, name, arg_max(schedd, (time, schedd)) as logged_as
    from changes
    where daemon = 'schedd' and not by_master
    group by all
),

named as (
    select merged.* replace (
        case
            when daemon != 'schedd' then null
            when not by_master then schedd
            else coalesce(logged_as, if(name = 'schedd', schedd, null))
        end as schedd
    )
    from merged left join schedds using (pool, site, name)
),

-- If the line of a restart is lost, the daemon's later work ends the outage. Shadows may go on
-- writing to the EventLog for some minutes without their schedd.
work as (
    select pool, coalesce(schedd, '') as worker, first_at
    from derived_log_spans
    where origin in ('event_log', 'negotiator_log') and first_at >= since
)

select
    named.pool,
    daemon,
    coalesce(name, daemon) as name,
    host,
    schedd,
    time as started_at,
    least(restarted_at, first_at) as ended_at,
    crashed,
    coalesce(detail, if(crashed, 'it logged no exit', 'it exited')) as detail,
    source,
    source_offset
from named
asof left join work
    on work.pool = named.pool and worker = if(daemon = 'negotiator', '', schedd)
    and seconds_after(time, 600) < first_at
-- Old claims take jobs for 20 minutes by default. A later start needed a match, so the daemon came
-- back at some time that no log tells, or its log was read in the wrong zone.
anti join (select pool, started_at as run_at from sound_runs where started_at >= since) as run
    on run.pool = if(
        daemon in ('negotiator', 'collector')
            and coalesce(first_at < restarted_at, restarted_at is null),
        named.pool, null
    )
    and run_at > seconds_after(time, 1800) and run_at < coalesce(first_at, the_end());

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
),

ended as materialized (
    select
        named.*, first_at as worked_at,
        daemon in ('negotiator', 'collector')
            and coalesce(first_at < restarted_at, restarted_at is null) as is_in_doubt
    from named
    asof left join work
        on work.pool = named.pool and worker = if(daemon = 'negotiator', '', schedd)
        and seconds_after(time, 600) < first_at
),

-- The starts that needed a match by this pool's negotiator. A flocked job was matched by another's.
-- A job that follows one of its owner's on a slot may have reused the claim, however old that is.
matched_starts as (
    select pool, started_at as run_at
    from sound_runs
    where coalesce(remote_pool, '') = ''
        and coalesce(ended_at, the_end()) >= (select min(time) from ended where is_in_doubt)
    window earlier as (
        partition by pool, schedd, owner, machine, slot order by started_at, job_id
        rows between unbounded preceding and 1 preceding
    )
    qualify (started_at <= seconds_after(max(ended_at) over earlier, 1800)) is not true
)

select
    ended.pool,
    daemon,
    coalesce(name, daemon) as name,
    host,
    schedd,
    time as started_at,
    least(restarted_at, worked_at) as ended_at,
    -- `condor_restart -daemon` also ends a daemon unasked by the master, but that one comes back.
    crashed or (reason is not distinct from 'unasked' and ended_at is null) as crashed,
    coalesce(detail, if(crashed, 'it logged no exit', 'it exited')) as detail,
    source,
    source_offset
from ended
-- A job's input may take half an hour to arrive. A match that starts later shows that the daemon
-- came back at some time that no log tells, or that its log was read in the wrong zone.
anti join matched_starts as run
    on run.pool = if(is_in_doubt, ended.pool, null)
    and run_at > seconds_after(time, 1800) and run_at < coalesce(worked_at, the_end());

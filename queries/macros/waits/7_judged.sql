-- One row per moment at which the cause changes for a row of the table `idle`, with the verdict
-- from then on. `cycles` names a table of the cycles' starts.
create or replace macro judged_moments(idle, cycles, since, until) as table
with causes as materialized (
    select row_number() over () as span, *
    from wait_causes(
        idle, seconds_after(since, -episode_gap_bound()),
        seconds_after(until, episode_gap_bound())
    )
),

moments as materialized (from wait_moments(idle, 'causes')),

failed_starts as (
    select stretch, time as next_at, true as start_fails
    from moments semi join (from causes where level = level_failed_start()) using (span)
),

-- A job that is submitted on hold looks idle until it is released. It gives itself away when three
-- cycles pass with no verdict that it could share, and its cluster is never named.
unseen as (
    select distinct stretch, true as is_unseen
    from (
        select
            stretch, pool, greatest(moments.time, since) as silent_from,
            coalesce(next_at, counted_until) as silent_until
        from moments join query_table(idle) as job using (stretch)
        anti join (
            from derived_requests
            where time >= week_before(since)
                and cluster_id in (select cluster_id from query_table(idle))
        ) as named
            on job.pool = named.pool and job.cluster_id = named.cluster_id
            and named.time between job.started_at and job.counted_until
        where span is null and is_first and leads_to_start is not true
    ) as silence
    asof join query_table(cycles) as cycle on silence.pool = cycle.pool and silent_from <= cycle_at
    where third_at < silent_until
),

witnessed as (
    select distinct pool, schedd, true as has_schedds_logs
    from derived_daemon_lines where origin in ('sched_log', 'shadow_log')
)

select
    stretch, pool, acct_group, time, coalesce(next_at, counted_until) as holds_until,
    case
        when level = level_match()
            and (leads_to_start is false or epoch(counted_until) - epoch(time) > 120)
            and start_fails is null
            then verdict(
                'unknown',
                'it was matched, and did not start'
                    || if(has_schedds_logs, '', '; SchedLog or ShadowLog may say why'),
                machine, false
            )
        -- A match names only the first job of a cluster.
        when cause = 'next_cycle' and leads_to_start and epoch(counted_until) - epoch(time) <= 5
            then verdict('starting', 'a job of its cluster was matched', null, true)
        when is_unseen and (span is null or level >= level_submitter()) then verdict(
            'unknown', 'the negotiator never named it; it may have been submitted on hold', null,
            false
        )
        when cause is not null then verdict(cause, detail, machine, inferred)
        when span = 0 then verdict('next_cycle', 'not yet considered', null, false)
        when (first_cycle_at >= job.started_at) is not true
            then verdict('unknown', 'no NegotiatorLog covers this time', null, false)
        -- The negotiator learns of new jobs through the collector, a little later.
        when epoch(least(next_at, counted_until)) - epoch(job.started_at) <= 120
            then verdict('next_cycle', 'not yet considered', null, true)
        else verdict('unknown', 'the negotiator did not name it', null, false)
    end as verdict,
    level is not distinct from level_failed_start() as is_failed_start
from moments
join query_table(idle) as job using (stretch)
left join causes using (span)
left join failed_starts using (stretch, next_at)
left join unseen using (stretch)
left join witnessed using (pool, schedd);

-- One row per stretch that a job of the table `stretches` waited for one cause. That table has rows
-- of job_states. Causes are found only between the two times.
create or replace macro waits_among(stretches, since, until) as table
with own as materialized (select row_number() over () as stretch, * from query_table(stretches)),

cycles as (
    select pool, started_at as cycle_at, lead(started_at)
        over (partition by pool order by started_at)
        as next_at
    from (
        select pool, started_at from derived_cycles
        where started_at between seconds_after(since, -86400) and until
        union
        select pool, the_beginning() from derived_reaches where family = 'negotiator'
    )
),

idle as materialized (
    select
        stretch, own.pool, schedd, cluster_id, proc_id, owner, submitter, negotiated_group,
        started_at, counted_until, leads_to_start, ended_at is null as is_open,
        case
            when epoch(next_at) - epoch(started_at) <= episode_gap_seconds() then next_at
            when isfinite(cycle_at) then seconds_after(cycle_at, episode_gap_seconds())
        end as first_cycle_at
    from (from own where state = 'idle') as own
    asof left join cycles on own.pool = cycles.pool and started_at > cycle_at
),

causes as materialized (
    select row_number() over () as span, *
    from wait_causes('idle', seconds_after(since, -episode_gap_seconds()), until)
),

judged as (
    select
        stretch, time,
        case
            when cause = 'starting'
                and (leads_to_start is false or epoch(counted_until) - epoch(time) > 120)
                then verdict(
                    'unknown',
                    'it was matched, and did not start; SchedLog or ShadowLog may say why',
                    machine, false
                )
            -- A match names only the first job of a cluster.
            when cause = 'next_cycle' and leads_to_start and epoch(counted_until) - epoch(time) <= 5
                then verdict('starting', 'a job of its cluster was matched', null, true)
            when cause is not null then verdict(cause, detail, machine, inferred)
            when span = 0 then verdict('next_cycle', 'not yet considered', null, false)
            when (first_cycle_at >= idle.started_at) is not true
                then verdict('unknown', 'no NegotiatorLog covers this time', null, false)
            -- The negotiator learns of new jobs through the collector, a little later.
            when epoch(least(next_at, counted_until)) - epoch(idle.started_at) <= 120
                then verdict('next_cycle', 'not yet considered', null, true)
            else verdict('unknown', 'the negotiator did not name it', null, false)
        end as verdict
    from (
        select *, lead(time) over (partition by stretch order by time) as next_at
        from wait_moments('idle', 'causes')
    )
    join idle using (stretch)
    left join causes using (span)
),

pieces as (
    select *, lead(time) over (partition by stretch order by time) as next_at
    from (
        from judged
        qualify hash(verdict.cause, verdict.inferred) is distinct from
            lag(hash(verdict.cause, verdict.inferred)) over (partition by stretch order by time)
    )
    union all
    select stretch, started_at, verdict(state, detail, machine, false), null
    from own where state != 'idle'
)

select
    pool, schedd, cluster_id, proc_id, owner, acct_group,
    time as started_at,
    coalesce(next_at, ended_at) as ended_at,
    coalesce(next_at, counted_until) as counted_until,
    epoch(coalesce(next_at, counted_until)) - epoch(time) as seconds,
    verdict.cause, verdict.detail, verdict.machine, verdict.inferred, job_id
from pieces
join own using (stretch);

-- The waits that overlap a period. Of their time before it, the causes are not found.
create or replace macro waits_between(since, until) as table
with stretches as (from job_states where counted_until >= since and started_at < until)

from waits_among('stretches', since, until) where counted_until >= since and started_at < until;

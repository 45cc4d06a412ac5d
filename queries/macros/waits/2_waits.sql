-- One row per piece of a wait between the two times; the next piece may have the same cause.
-- The table `stretches` has rows of job_states.
create or replace macro wait_pieces(stretches, since, until) as table
-- The times between cycles, and the time just before a cycle that follows a silence.
with intervals as (
    select
        pool, unnest([started_at, if(follows_on, null, seconds_after(started_at, -gap))]) as after,
        unnest([least(next_start, seconds_after(started_at, gap)), started_at]) as next_at
    from (
        select
            pool, started_at, gap, lead(started_at) over logged as next_start,
            seconds_after(lag(started_at) over logged, gap) >= started_at as follows_on
        from derived_cycles, (select episode_gap_seconds() as gap)
        window logged as (partition by pool order by started_at)
    )
),

-- Jobs that no witness tells apart in an hour share a slice, and precedence is resolved once for
-- it. This is not materialised, so that a condition on the cluster reaches the tables.
hours as not materialized (
    select
        idle.*, named.proc_id as named_proc,
        shape_of(request_cpus, request_memory_mb, request_gpus) as shape,
        {
            pool: idle.pool, schedd: schedd, cluster_id: idle.cluster_id, proc_id: named_proc,
            submitter: coalesce(submitter, owner), acct_group: negotiated_group
        } as names,
        hash(names, shape, idle.hour) as slice
    from (
        select
            *, greatest(started_at, since) as first_at, least(counted_until, until) as last_at,
            unnest(hours_of(first_at, last_at)) as hour
        from query_table(stretches) where state = 'idle' and first_at <= last_at
    ) as idle
    left join (
        select distinct pool, cluster_id, proc_id, hour from derived_blockers
        where cluster_id in (select cluster_id from query_table(stretches))
    ) as named using (pool, cluster_id, proc_id, hour)
),

-- A second is added so that a wait of no length has a cause too.
slices as not materialized (
    select
        cluster_id, slice, hour, named_proc, shape, any_value(names) as names,
        greatest(min(first_at), hour_start(hour)) as opens,
        least(seconds_after(max(last_at), 1), hour_start(hour + 1)) as closes
    from hours group by cluster_id, slice, hour, named_proc, shape
),

-- What a cycle said of other jobs says nothing of one that came after it. That is new till the
-- next.
considered as (
    select hours.*, greatest(next_at, started_at) as new_until
    from hours asof left join intervals on hours.pool = intervals.pool and started_at > after
),

phases as (
    select
        *, if(is_new, first_at, greatest(first_at, new_until)) as phase_from,
        if(is_new, least(last_at, new_until), last_at) as phase_until,
        -- A wait that goes on has a cause at its last moment too.
        phase_until = last_at and (ended_at is null or last_at < counted_until
            or first_at = last_at)
            and (new_until > last_at) = is_new as has_last_moment
    from considered, (values (true), (false)) as phase(is_new)
    where phase_from < phase_until or (phase_from = phase_until and has_last_moment)
)

select
    phases.pool, phases.schedd, phases.cluster_id, phases.proc_id, job_id, owner, phases.acct_group,
    started_at, ended_at, counted_until,
    greatest(piece.since, phase_from) as time, least(piece.until, phase_until) as holds_until,
    case
        -- What is said of the job itself counts from its present wait on.
        when is_new and (witness = 'census' and proven) is not true
            and if(width = 1, said_since >= started_at, is_standing) is not true
            then wait_cause('next_cycle', 'not yet considered')
        when cause is null then wait_cause('unknown', if(
            negotiated_until is null, 'no NegotiatorLog is loaded', 'no loaded cycle names it'
        ))
        when witness = 'match'
            and (epoch(counted_until) - epoch(said_since) > 120 or leads_to_start is false)
            then wait_cause('unknown', 'it was matched, and did not start', machine := said_machine)
        -- A match names only the first of the jobs that it starts, and claims take some seconds.
        when witness = 'matched' and leads_to_start
            and epoch(counted_until) - epoch(said_since) <= 15
            then wait_cause('starting', 'an alike job was matched', inferred := true)
        when is_disputed then wait_cause('unknown', 'alike jobs waited for different causes')
        else wait_cause(
            cause, said_detail, machine := said_machine, blocked_by := blocked_by,
            witness := witness, inferred := cause != 'unknown'
                and (not proven or (width in (2, 3) and witness != 'census'))
        )
    end as why
from phases
join prevailing('slices') as piece using (cluster_id, slice)
left join causes using (cause)
where piece.until > phase_from
    and (piece.since < phase_until or (piece.since = phase_until and has_last_moment))
union all
select
    pool, schedd, cluster_id, proc_id, job_id, owner, acct_group, started_at, ended_at,
    counted_until, greatest(started_at, since), least(counted_until, until),
    wait_cause(state, detail, machine := machine)
from query_table(stretches) where state != 'idle';

-- One row per stretch that a job of the table `stretches` waited for one cause, cut to the two
-- times. That table has rows of job_states.
create or replace macro waits_among(stretches, since, until) as table
with changes as (
    select *, hash(
        why.cause, why.inferred, why.blocked_by, why.witness = 'census',
        if(why.cause = 'unknown', why.detail, null)
    ) as gist
    from wait_pieces(stretches, since, until)
    qualify gist is distinct from
        lag(gist) over (partition by cluster_id, job_id, started_at order by time)
)

select
    pool, schedd, cluster_id, proc_id, owner, acct_group, time as started_at,
    coalesce(next_at, if(counted_until > until, until, ended_at)) as ended_at,
    coalesce(next_at, least(counted_until, until)) as counted_until,
    epoch(coalesce(next_at, least(counted_until, until))) - epoch(time) as seconds,
    why.cause, why.detail, why.machine, why.inferred, job_id, why.blocked_by, why.witness
from (
    select *, lead(time) over (partition by cluster_id, job_id, started_at order by time) as next_at
    from changes
);

create or replace macro job_states_between(since, until) as table
from job_states
where counted_until >= since and started_at < until
    -- This says nothing new, but DuckDB can apply it as it scans.
    and (ended_at >= since or ended_at is null);

create or replace macro waits_between(since, until) as table
with stretches as (from job_states_between(since, until))

from waits_among('stretches', since, until);

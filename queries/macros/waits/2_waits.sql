-- One row per piece of a wait between the two times; the next piece may have the same cause.
-- The table `stretches` has rows of job_states, numbered by `stretch`, and the table `blockers`
-- has rows of blockers_between.
create or replace macro wait_pieces(stretches, blockers, since, until) as table
with cycles as materialized (
    from cycle_states(retry_before(since), seconds_after(until, longest_hold_seconds()))
),

relevant as materialized (
    from query_table(blockers) as e
    where e.until > since and e.since <= until and (
        e.submitter is null
        or e.submitter in (select coalesce(submitter, owner) from query_table(stretches))
        or cluster_id in (select cluster_id from query_table(stretches))
    )
),

-- A match blocks nothing, but unless its claim fails, it explains the time until the job starts.
matches as (
    select
        pool, schedd, cluster_id, proc_id, min(time) as since, max(line.until) as until,
        'job' as about, 'starting' as cause, 'match' as witness, 'matched' as detail,
        min(machine_of(slot)) as machine, true as proven,
        min(cycle_at) filter (is_in_cycle) as cycle_at
    from matches_of(stretches, 'cycles', since, until) as line
    group by pool, schedd, cluster_id, proc_id, cycle_id
),

said as materialized (
    select *, row_number() over (
        order by e.since, witness = 'failed_start', hash(witness, cause, detail, machine)
    ) as blocker
    from (
        from relevant
        union all by name
        select
            pool, schedd, cluster_id, proc_id, about, cycle_at as since, matches.since as until,
            'next_cycle' as cause, 'its turn in the cycle had not come' as detail, proven
        from matches where cycle_at < matches.since
        union all by name
        select * replace (if(exists (
            from query_table(blockers) as start
            where start.witness = 'failed_start' and is_same_job_id(matches, start)
                and start.since >= matches.since and start.since < matches.until
        ), 'tried_match', witness) as witness)
        from matches anti join (from relevant where witness = 'failed_claim') as claim
            on is_same_job_id(matches, claim) and matches.since = claim.since
    ) as e
),

named as (
    select distinct subjects_of(e)[1] as job, true as is_named
    from said as e where about like 'job%'
),

-- Jobs that no witness tells apart are of one kind, and precedence is resolved once for them all.
idle as materialized (
    select
        stretch, pool, started_at, counted_until, leads_to_start, ended_at is null as is_open,
        greatest(started_at, since) as first_at, least(counted_until, until) as last_at,
        shape_of(request_cpus, request_memory_mb, request_gpus) as shape,
        if(is_named, all_subjects, all_subjects[2:]) as subjects, hash(subjects, shape) as kind
    from (
        select *, subjects_of({
            pool: pool, schedd: schedd, cluster_id: cluster_id, proc_id: proc_id,
            submitter: coalesce(submitter, owner), acct_group: negotiated_group
        }) as all_subjects
        from query_table(stretches) where state = 'idle'
    )
    left join named on job = all_subjects[1]
    where first_at <= last_at
),

kinds as materialized (
    select kind, any_value(subjects) as subjects, any_value(shape) as shape,
        min(first_at) as since, max(last_at) as until
    from idle group by kind
),

-- The times between cycles, and the time just before a cycle that follows a silence.
intervals as (
    select
        pool, unnest([started_at, if(follows_on, null, seconds_after(started_at, -gap))]) as after,
        unnest([holds_until, started_at]) as next_at
    from (
        select *, lag(holds_until) over (partition by pool order by started_at) = started_at
            as follows_on
        from cycles
    ), (select episode_gap_seconds() as gap)
),

-- What a cycle said of other jobs says nothing of one that came after it.
considered as (
    select idle.*, greatest(next_at, started_at) as new_until
    from idle asof left join intervals on idle.pool = intervals.pool and started_at > after
),

phases as (
    select
        *, if(is_new, first_at, greatest(first_at, new_until)) as phase_from,
        if(is_new, least(last_at, new_until), last_at) as phase_until,
        -- A wait that goes on has a cause at its last moment too.
        phase_until = last_at and (is_open or last_at < counted_until or first_at = last_at)
            and (new_until > last_at) = is_new as has_last_moment
    from considered, (values (true), (false)) as phase(is_new)
    where phase_from < phase_until or (phase_from = phase_until and has_last_moment)
),

explained as (
    select
        stretch, phases.pool, counted_until, leads_to_start, is_new, width, is_disputed,
        greatest(piece.since, phase_from) as time, least(piece.until, phase_until) as holds_until,
        said.since as said_at, cause, detail, machine, blocked_by, witness, proven,
        -- What is said of the job itself counts from its present wait on.
        not is_new or if(width = 1, said.since >= started_at, is_standing) as counts
    from (select *, unnest(hours_of(phase_from, phase_until)) as hour from phases) as phases
    join prevailing('kinds', 'said') as piece using (kind, hour)
    left join said using (blocker)
    left join causes using (cause)
    where piece.until > phase_from
        and (piece.since < phase_until or (piece.since = phase_until and has_last_moment))
),

negotiated as (select distinct pool, true as has_negotiator_log from derived_cycles)

select stretch, time, holds_until, case
    when counts is not true and is_new then wait_cause('next_cycle', 'not yet considered')
    when cause is null then wait_cause('unknown', if(
        has_negotiator_log, 'no loaded cycle names it', 'no NegotiatorLog is loaded'
    ))
    when witness = 'match'
        and (epoch(counted_until) - epoch(said_at) > 120 or leads_to_start is false)
        then wait_cause('unknown', 'it was matched, and did not start', machine := machine)
    -- A match names only the first of the jobs that it starts, and claims take some seconds.
    when witness = 'matched' and leads_to_start and epoch(counted_until) - epoch(said_at) <= 15
        then wait_cause('starting', 'an alike job was matched', inferred := true)
    when is_disputed then wait_cause('unknown', 'alike jobs waited for different causes')
    else wait_cause(
        cause, detail, machine := machine, blocked_by := blocked_by,
        inferred := cause != 'unknown' and (not proven or width in (2, 3))
    )
end as why
from explained left join negotiated using (pool)
union all
select
    stretch, greatest(started_at, since), least(counted_until, until),
    wait_cause(state, detail, machine := machine)
from query_table(stretches) where state != 'idle';

-- One row per stretch that a job of the table `stretches` waited for one cause, cut to the two
-- times. That table has rows of job_states.
create or replace macro waits_among(stretches, since, until) as table
with numbered_stretches as materialized (
    select row_number() over () as stretch, * from query_table(stretches)
),

witnessed as (from blockers_between(since, until)),

changes as (
    select *, lead(time) over (partition by stretch order by time) as next_at
    from (
        select stretch, time, why, hash(
            why.cause, why.inferred, why.blocked_by, if(why.cause = 'unknown', why.detail, null)
        ) as gist
        from wait_pieces('numbered_stretches', 'witnessed', since, until)
        qualify gist is distinct from lag(gist) over (partition by stretch order by time)
    )
)

select
    pool, schedd, cluster_id, proc_id, owner, acct_group, time as started_at,
    coalesce(next_at, if(counted_until > until, until, ended_at)) as ended_at,
    coalesce(next_at, least(counted_until, until)) as counted_until,
    epoch(coalesce(next_at, least(counted_until, until))) - epoch(time) as seconds,
    why.cause, why.detail, why.machine, why.inferred, job_id, why.blocked_by
from changes
join numbered_stretches using (stretch);

create or replace macro job_states_between(since, until) as table
from job_states
where counted_until >= since and started_at < until
    -- This says nothing new, but DuckDB can apply it as it scans.
    and (ended_at >= since or ended_at is null);

create or replace macro waits_between(since, until) as table
with stretches as (from job_states_between(since, until))

from waits_among('stretches', since, until);

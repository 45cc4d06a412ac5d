-- One row per piece of a wait that has one verdict; the next piece may have the same. The table
-- `stretches` has rows of job_states, numbered by `stretch`. Causes are found only between the two
-- times.
create or replace macro wait_pieces(stretches, since, until) as table
with cycles as materialized (
    select
        pool, started_at as cycle_at,
        lead(started_at) over logged as next_at, lead(started_at, 2) over logged as third_at
    from (
        select pool, started_at from derived_cycles
        where started_at
            between seconds_after(since, -86400) and seconds_after(until, episode_gap_bound())
        union
        select pool, the_beginning() from derived_reaches where family = 'negotiator'
    )
    window logged as (partition by pool order by started_at)
),

-- An ASOF join sorts on one core, and the seconds are fewer than the waits.
first_cycles as (
    select
        began.*,
        case
            when epoch(next_at) - epoch(started_at) <= episode_gap_seconds() then next_at
            when isfinite(cycle_at) then seconds_after(cycle_at, episode_gap_seconds())
        end as first_cycle_at
    from (select distinct pool, started_at from query_table(stretches)) as began
    asof join cycles on began.pool = cycles.pool and started_at > cycle_at
),

idle as materialized (
    select
        stretch, pool, schedd, cluster_id, proc_id, owner, acct_group, submitter, negotiated_group,
        started_at, counted_until, leads_to_start, ended_at is null as is_open,
        started_at = began_at as is_first, first_cycle_at
    from query_table(stretches)
    left join few('first_cycles') using (pool, started_at)
    where state = 'idle'
)

from judged_moments('idle', 'cycles', since, until)
union all
select
    stretch, pool, acct_group, started_at, counted_until, verdict(state, detail, machine, false),
    false
from query_table(stretches) where state != 'idle';

-- One row per stretch that a job of the table `stretches` waited for one cause. That table has rows
-- of job_states.
create or replace macro waits_among(stretches, since, until) as table
with numbered_stretches as materialized (
    select row_number() over () as stretch, * from query_table(stretches)
),

pieces as (
    select *, lead(time) over (partition by stretch order by time) as next_at
    from (
        select stretch, time, verdict from wait_pieces('numbered_stretches', since, until)
        -- A failed start keeps its own words, even straight after the match.
        qualify hash(verdict.cause, verdict.inferred, is_failed_start) is distinct from
            lag(hash(verdict.cause, verdict.inferred, is_failed_start))
                over (partition by stretch order by time)
    )
)

select
    pool, schedd, cluster_id, proc_id, owner, acct_group,
    time as started_at,
    coalesce(next_at, ended_at) as ended_at,
    coalesce(next_at, counted_until) as counted_until,
    epoch(coalesce(next_at, counted_until)) - epoch(time) as seconds,
    verdict.cause, verdict.detail, verdict.machine, verdict.inferred, job_id
from pieces
join numbered_stretches using (stretch);

create or replace macro job_states_between(since, until) as table
from job_states
where counted_until >= since and started_at < until
    -- This says nothing new, but DuckDB can apply it as it scans.
    and (ended_at >= since or ended_at is null);

-- The waits that overlap a period. Of their time before it, the causes are not found.
create or replace macro waits_between(since, until) as table
with stretches as (from job_states_between(since, until))

from waits_among('stretches', since, until) where counted_until >= since and started_at < until;

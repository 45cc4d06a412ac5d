-- One row per episode: a group's starved cycles, with at most two other cycles between any two.
-- Only the cycles between the two times count.
create or replace macro starvation_between(since, until) as table
with complete_cycles as (
    select
        pool,
        cycle_id,
        row_number() over logged as number,
        lead(cycle_id) over logged is null as is_latest,
        epoch(lead(started_at) over logged) - epoch(started_at) as seconds_to_next,
        coalesce(
            epoch(started_at) - epoch(lag(started_at) over logged) > episode_gap_seconds(), false
        ) as follows_silence
    from derived_cycles
    where complete and started_at between since and until and closed_at <= until
    window logged as (partition by pool order by place)
),

stretches as (
    select * exclude (pool),
        sum(follows_silence::int) over (partition by pool order by number) as stretch
    from complete_cycles
),

starved_cycles as (
    select
        pool, acct_group, started_at, deficit_cores, number, is_latest, seconds_to_next,
        -- A group that is matched again and still holds nothing does not lack a machine that fits.
        if(
            cause = 'no_match' and own_used_cores = 0 and matches > 0
            and lag(matches) over own > 0 and lag(number) over own = number - 1,
            'unknown', cause
        ) as cause,
        coalesce(number - lag(number) over own > 3 or stretch != lag(stretch) over own, true)
            as opens
    from judged_group_cycles
    join stretches using (cycle_id)
    where is_short and starved and started_at between since and until
    window own as (partition by pool, acct_group order by number)
),

numbered as (
    select
        *,
        sum(opens::int) over own as episode,
        coalesce(lead(opens) over own, true) as closes
    from starved_cycles
    window own as (partition by pool, acct_group order by number)
),

tallied as (
    select *, count(*) over (partition by pool, acct_group, episode, cause) as cycles_with_cause
    from numbered
)

select
    pool,
    acct_group,
    min(started_at) as started_at,
    if(bool_or(is_latest), null, max(started_at)) as ended_at,
    epoch(max(started_at) - min(started_at))::bigint as seconds,
    -- The commonest cause, and of two as common the later.
    arg_max(cause, (cycles_with_cause, number)) as cause,
    max(started_at) as last_starved_at,
    count(*) as starved_cycles,
    sum(if(closes, 0, deficit_cores * seconds_to_next)) as deficit_core_seconds
from tallied
group by pool, acct_group, episode;

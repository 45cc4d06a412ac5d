-- The rows of the table `starved`, each with the number of its episode: a group's starved cycles,
-- with at most two other cycles between any two. Only the cycles between the two times count.
create or replace macro with_episodes(starved, since, until) as table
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

openings as (
    select *, coalesce(
        number - lag(number) over own > 3 or stretch != lag(stretch) over own, true
    ) as opens
    from query_table(starved) join stretches using (cycle_id)
    window own as (partition by pool, acct_group order by number)
)

select *, sum(opens::int) over own as episode, coalesce(lead(opens) over own, true) as closes
from openings
window own as (partition by pool, acct_group order by number);

-- When the earliest of the episodes began that may reach a time. From then on they are whole.
create or replace macro episodes_began(at_time) as table
with underserved as (
    select pool, acct_group, cycle_id, started_at from group_standings
    where is_underserved and started_at <= at_time
),

recent as (from underserved where epoch(at_time) - epoch(started_at) <= 3 * episode_gap_seconds()),

candidates as (from underserved semi join recent using (pool, acct_group))

select least(at_time, min(began_at))
from (
    select min(started_at) as began_at
    from with_episodes('candidates', the_beginning(), the_end())
    group by pool, acct_group, episode
    having epoch(at_time) - epoch(max(started_at)) <= 3 * episode_gap_seconds()
);

-- One row per episode, as far as the cycles between the two times show it.
create or replace macro starvation_between(since, until) as table
with starved as (
    select pool, acct_group, cycle_id, started_at, deficit_cores, cause
    from starved_cycles(since, until)
),

-- Only an episode's last day decides its cause, since that is what can still be mended.
tallied as (
    select *, count_if(is_recent) over (partition by pool, acct_group, episode, cause) as votes
    from (
        select *, epoch(max(started_at) over own) - epoch(started_at) <= 86400 as is_recent
        from with_episodes('starved', since, until)
        window own as (partition by pool, acct_group, episode)
    )
)

select
    pool,
    acct_group,
    min(started_at) as started_at,
    if(bool_or(is_latest), null, max(started_at)) as ended_at,
    epoch(max(started_at) - min(started_at))::bigint as seconds,
    -- The commonest cause, and of two as common the later.
    arg_max(cause, (votes, number)) as cause,
    max(started_at) as last_starved_at,
    count(*) as starved_cycles,
    sum(if(closes, 0, deficit_cores * seconds_to_next)) as deficit_core_seconds
from tallied
group by pool, acct_group, episode;

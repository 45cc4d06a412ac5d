-- One row per cycle that bears on the time between the two: how long its word holds, and what its
-- quota table says. The table counts slot weights and drained slots, so it cannot prove free cores.
create or replace macro cycle_states(since, until) as table
select
    pool, started_at, lead(started_at) over logged as next_at,
    least(next_at, seconds_after(started_at, gap)) as holds_until,
    free_cores = pool_cores as is_unclaimed,
    -- A cycle's own matches first show in the next table.
    is_full(free_cores, pool_cores, share) or (matches > 0 and coalesce(
        holds_until = next_at
            and lead(is_full(free_cores, pool_cores, share)) over logged,
        false
    )) as is_full
from derived_cycles, (select episode_gap_seconds() as gap, pool_full_share() as share)
where started_at between seconds_after(since, -longest_hold_seconds())
    and seconds_after(until, longest_hold_seconds())
window logged as (partition by pool order by place)
qualify holds_until > started_at and holds_until > since and started_at <= until;

-- A match or a failure explains a wait for at most this long, so witnesses look back as far.
create or replace macro longest_retry_seconds() as 300;
create or replace macro retry_before(at_time) as seconds_after(at_time, -longest_retry_seconds());
create or replace macro retry_after(at_time) as seconds_after(at_time, longest_retry_seconds());

-- The rows of a table of moments, each with the time for which it explains a wait: until the next
-- cycle tries again, which by default takes a minute.
create or replace macro until_retried(moments, cycles) as table
select
    moment.*, cycle.started_at as cycle_at, time as since,
    if(time < holds_until, least(holds_until, retry_after(time)), seconds_after(time, 120))
        as until,
    coalesce(time < holds_until, false) as is_in_cycle
from query_table(moments) as moment
asof left join query_table(cycles) as cycle on moment.pool = cycle.pool and time >= started_at;

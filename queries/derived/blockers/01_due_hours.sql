-- A cycle's word holds for a while, so a change bears on the hours around it. Those are derived
-- again, from the lines of as many hours more.
set variable margin = (select ceil(episode_gap_seconds() / 3600)::bigint);

set variable hours = (
    select {
        first: hour_of(min(first_at)) - getvariable('margin'),
        last: hour_of(max(first_at)) + getvariable('margin')
    }
    from due
);

set variable chunk = chunk_between(
    hour_start(getvariable('hours').first - getvariable('margin')),
    hour_start(getvariable('hours').last + 2 * getvariable('margin') + 1)
);

-- Each witness adds its rows here. `about` lists the kinds of subject that a row blocks.
create or replace temp table witnessed as
select * replace ([about] as about) from derived_blockers limit 0;

-- One row per cycle: how long its word holds, and what its quota table says. That table counts slot
-- weights and drained slots, so it cannot prove that cores were free.
create or replace temp table due_cycles as
select
    pool, started_at,
    least(lead(started_at) over logged, seconds_after(started_at, gap)) as holds_until,
    free_cores = pool_cores as is_unclaimed,
    -- A cycle's own matches first show in the next table.
    is_full(free_cores, pool_cores, share) or (matches > 0 and coalesce(
        holds_until = lead(started_at) over logged
            and lead(is_full(free_cores, pool_cores, share)) over logged,
        false
    )) as is_full
from derived_cycles, (select episode_gap_seconds() as gap, pool_full_share() as share)
where is_in_chunk(started_at)
window logged as (partition by pool order by place)
qualify holds_until > started_at;

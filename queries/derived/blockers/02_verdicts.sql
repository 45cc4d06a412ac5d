select 1 from derived_verdicts where is_in_chunk(first_cycle_at) limit 1;

-- One row per start and end of a run in a pool that has cycles, from a day earlier on.
create or replace temp view run_changes as
from (
    select *, unnest([started_at, held_until(run)]) as time, unnest([1, -1]) as sign
    from sound_runs as run
    where started_at <= getvariable('chunk').until and coalesce(remote_pool, '') = ''
        and (ended_at >= getvariable('chunk').since - interval 24 hours or ended_at is null)
        and pool in (select pool from due_cycles)
)
where isfinite(time);

create or replace temp table due_verdicts as
with verdicts as (from derived_verdicts where is_in_chunk(first_cycle_at))

from with_hindsight('verdicts');

-- The next step, in Python, fills this.
create or replace temp table weighed_verdicts (
    verdict bigint, since double, until double, cause varchar, proven boolean,
    was_refused_with_room boolean
);

create or replace temp table due_verdicts as
with verdicts as (from derived_verdicts where is_in_chunk(first_cycle_at))

from with_hindsight('verdicts');

-- The next step, in Python, fills this.
create or replace temp table weighed_verdicts (
    verdict bigint, since double, until double, cause varchar, proven boolean,
    was_refused_with_room boolean
);

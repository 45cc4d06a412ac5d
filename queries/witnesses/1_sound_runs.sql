-- The runs from which something may be inferred about others' jobs. Where a schedd has an EventLog,
-- a run that only a user's log tells of is not one of them.
create or replace view sound_runs as
from derived_runs
where is_believed(by_admin_logs) and (
    (is_from_users_logs and not confirmed) is not true
    or hash(pool, schedd) not in (select hash(pool, schedd) from derived_coverage)
);

-- When a run gave up its slot, as far as is known.
create or replace macro held_until(run) as coalesce(run.ended_at, run.slot_taken_at, the_end());

-- A static slot, or the partitionable slot that a dynamic one is part of.
create or replace macro whole_slot(startd, slot)
    as hash(startd, regexp_replace(split_part(slot, '@', 1), '(\d)_\d+$', '\1'));

-- The runs from which something may be inferred about others' jobs. Where a schedd has an EventLog,
-- a run that only a user's log tells of is not one of them.
create or replace view sound_runs as
from derived_runs
where is_believed(by_admin_logs) and (
    (is_from_users_logs and not confirmed) is not true
    or hash(pool, schedd) not in (select hash(pool, schedd) from derived_coverage)
);

-- The pool's runs in the period that the viewer sees, for a group's page.
create temp table group_runs as
select owner, acct_group, cores, started_at, counted_until, wasted_on
from runs
where pool = $pool and counted_until >= $since and coalesce(started_at, counted_until) < $until
    and is_seen(owner, acct_group) and flocked_to is null
    -- This says nothing new, but spares DuckDB the older runs.
    and (started_at >= period().first_start or started_at is null);

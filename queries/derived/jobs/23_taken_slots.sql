-- A run with no end is over once its slot runs another job. That is another job's news, so it is
-- brought up to date here for every open run. The view `runs` applies it.
update derived_runs as run
set slot_taken_at = taken.slot_taken_at
from (
    with open_runs as materialized (
        select rowid as row_id, * from derived_runs where ended_at is null and slot is not null
    ),

    takers as materialized (
        select run.row_id, pool, slot, min(other.started_at) as taken_at, run.last_sign_at
        from open_runs as run
        join derived_runs as other using (pool, slot)
        where other.started_at > run.last_sign_at and other.job_id != run.job_id
            and coalesce(other.address = run.address, true)
            and (run.is_from_users_logs and other.by_admin_logs is not true
                or not other.is_from_users_logs)
        group by all
    ),

    -- Several slots share a name if its runs are seen to overlap.
    shared as (
        select distinct pool, slot
        from derived_runs
        semi join takers using (pool, slot)
        where by_admin_logs is not true and estimated_because is distinct from 'history_only'
        qualify epoch(max(coalesce(ended_at, last_sign_at)) over (
            partition by pool, slot, address order by started_at, job_id, node
            rows between unbounded preceding and 1 preceding
        )) > epoch(started_at) + 30
    )

    select row_id, taken_at as slot_taken_at
    from open_runs
    left join (from takers anti join shared using (pool, slot)) using (row_id)
    where taken_at is distinct from open_runs.slot_taken_at
) as taken
where run.rowid = taken.row_id;

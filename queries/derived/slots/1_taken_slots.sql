-- A run with no end is over once its slot runs another job. The view `runs` applies this.
create or replace temp table open_runs as
select
    rowid as row_id, pool, job_id, slot, address, last_sign_at, is_from_users_logs, slot_taken_at
from derived_runs
where ended_at is null and slot in (select slot from due);

set variable earliest_sign_at = (select min(last_sign_at) from open_runs);

update derived_runs as run
set slot_taken_at = taken.slot_taken_at
from (
    -- Users' logs bear only on runs that rest on users' logs.
    with others as not materialized (
        select
            pool, slot, address, started_at, coalesce(ended_at, last_sign_at) as lasted_until,
            job_id, unnest(if(is_from_users_logs, [true], [true, false])) as is_from_users_logs
        from derived_runs
        where by_admin_logs is not true
    ),

    taken as materialized (
        select run.*, later.started_at as taken_at
        from open_runs as run
        asof join (
            from others
            join (select slot, min(last_sign_at) as since from open_runs group by slot) using (slot)
            where started_at > since and started_at > getvariable('earliest_sign_at')
        ) as later
            on run.pool = later.pool and run.slot = later.slot
            and run.is_from_users_logs = later.is_from_users_logs and last_sign_at < started_at
        where coalesce(run.address = later.address, true)
    ),

    -- Several slots share a name if its runs often overlap. An end that is logged late is rare.
    shared as (
        select pool, slot, is_from_users_logs
        from (
            select
                *,
                epoch(max(lasted_until) over (
                    partition by pool, slot, is_from_users_logs
                    order by started_at, job_id rows between unbounded preceding and 1 preceding
                )) > epoch(started_at) + 30 as overlaps_another
            from others
            where slot in (select slot from taken)
        )
        group by all
        having count(*) filter (overlaps_another) >= count(*) / 5
    )

    select row_id, taken_at as slot_taken_at
    from open_runs
    left join (from taken anti join shared using (pool, slot, is_from_users_logs))
        using (row_id)
    where taken_at is distinct from open_runs.slot_taken_at
) as taken
where run.rowid = taken.row_id;

insert into derived_marks by name
with changed as (
    select run.pool, unnest([held_until(run), coalesce(former.slot_taken_at, the_end())]) as time
    from open_runs as former
    join (from derived_runs where ended_at is null) as run using (job_id, last_sign_at)
    where run.slot_taken_at is distinct from former.slot_taken_at
)

from marks_of_loads('changed');

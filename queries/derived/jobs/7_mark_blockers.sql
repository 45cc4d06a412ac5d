insert into derived_marks by name
with queued as (select cluster_id from derived_queued where cluster_id in (from due_clusters))

from marks_of_queued('queued');

insert into derived_marks by name
with versions as (
    select 1 as version, * from former_runs
    union all by name
    select -1 as version, * from derived_runs
    where is_due(last_known_at, pool, schedd, cluster_id, proc_id)
),

-- A run that merely ends changes nothing before its end.
changed as (
    select pool, time
    from (select *, unnest([started_at, held_until(run)]) as time from versions as run)
    group by
        pool, time, time = started_at, job_id, slot, address, cores, memory_mb, gpus, remote_pool,
        is_from_users_logs and not confirmed, by_admin_logs
    having sum(version) != 0
)

from marks_of_loads('changed');

select 1 from derived_blockers
where hindsight is not null and cluster_id in (from due_clusters) limit 1;

insert into derived_marks by name from marks_of_hindsight('due_clusters');

-- The rows of a table that names requests, each with what is known of its job from any time.
create or replace macro with_hindsight(named) as table
with clusters as materialized (select distinct cluster_id from query_table(named)),

jobs as (
    select
        pool, schedd, cluster_id, proc_id, request_cpus, request_memory_mb, request_gpus,
        shape_of(request_cpus, request_memory_mb, request_gpus) as shape,
        bool_or(started_at is not null) over (partition by pool, schedd, cluster_id, shape)
            as alike_has_run
    from derived_jobs
    where by_admin_logs is not true and not is_superseded and is_from_census is null
        and cluster_id in (from clusters)
),

offered as (
    select distinct pool, schedd_address, cluster_id, proc_id, true as was_offered
    from derived_requests
    where cluster_id in (from clusters) and (kind = 'match' or is_slot_claimed(reason))
),

refused as (
    select distinct pool, schedd_address, cluster_id, proc_id, was_refused_with_room
    from derived_blockers where was_refused_with_room
)

select
    * replace (coalesce(was_refused_with_room and not fits, false) as was_refused_with_room),
    hash(
        shape, request_memory_mb, request_gpus, fits,
        coalesce(was_refused_with_room and not fits, false)
    ) as hindsight
from (
    select *, (alike_has_run or was_offered or was_claimed) is true as fits
    from query_table(named)
    left join (select * rename (job_schedd as schedd) from derived_schedd_addresses)
        using (pool, schedd_address)
    left join jobs using (pool, schedd, cluster_id, proc_id)
    left join offered using (pool, schedd_address, cluster_id, proc_id)
    left join refused using (pool, schedd_address, cluster_id, proc_id)
    left join (select distinct pool, cluster_id, proc_id, true as was_claimed from claim_failures)
        using (pool, cluster_id, proc_id)
);

-- Marks the hours whose blockers rest on what is no longer all that is known of a table's clusters.
create or replace macro marks_of_hindsight(changed) as table
with stored as (
    select distinct pool, schedd_address, cluster_id, proc_id, hour, hindsight as assumed
    from derived_blockers
    where cluster_id in (select cluster_id from query_table(changed)) and hindsight is not null
)

select distinct 'blockers' as part, hour as key, hour_start(hour) as first_at
from with_hindsight('stored') where hindsight != assumed;

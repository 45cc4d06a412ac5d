-- One row per pool: the means of its resources over the period's censuses, and why machines idled.
with resources as (
    select pool, map(list(resource), list(means)) as resources
    from (
        select pool, resource, {
            installed: avg(installed), claimed: avg(claimed), drained: avg(drained),
            stranded: avg(stranded) filter (has_queue), wanted: avg(wanted) filter (has_queue)
        } as means
        from derived_capacity where since >= $since and since < $until
        group by all
    )
    where means.installed > 0
    group by pool
),

shown as materialized (from derived_machines where last_seen >= $since and since < $until),

idleness as (
    select pool, map(list(idle_because order by hours desc), list(hours order by hours desc))
        as idle
    from (
        select pool, idle_because, sum(overlap(
            since, least(coalesce(until, last_seen), stale_after(last_seen)), $since, $until
        )) / 3600 as hours
        from until_next_census('shown') where idle_because is not null
        group by all
    )
    where hours > 0
    group by pool
),

sizes as (
    select pool, mode(size order by size) as usual_machine,
        mode(size order by size) filter (size.gpus > 0) as usual_gpu_machine
    from (select distinct pool, machine, {cores: cores, memory_mb: memory_mb, gpus: gpus} as size
        from shown)
    group by pool
)

select
    *, whatif_command(pool, $since, $until) as whatif,
    time_text(logs_since) as from_text, time_text(logs_until) as until_text,
    -- It is given only if the censuses cover much less than the logs.
    if(census_seconds < epoch(logs_until - logs_since) / 2, greatest(1, census_seconds), null)
        as sampled_seconds
from (
    select pool, greatest($since, min(first_at)) as logs_since,
        least($until, max(last_at)) as logs_until
    from derived_log_spans
    where last_at >= $since and first_at < $until and pool = coalesce($pool, pool)
    group by pool
)
left join (
    select pool, epoch(max(since) - min(since)) as census_seconds
    from derived_capacity where since >= $since and since < $until
    group by pool
) using (pool)
left join resources using (pool)
left join idleness using (pool)
left join sizes using (pool)
order by pool;

-- One row per user and size of request among the runs in `given`, which needs the column `hours`:
-- what such jobs used, and what they should ask for. docs/planning.md has the method.
create or replace macro request_advice_among(given) as table
with judged as (
    select
        *,
        -- A run that was cut short, or over before it was measured, may not show what it needs.
        outcome = 'completed' and wasted_on is null and wall_seconds >= 60 as is_telling,
        stopped_by = 'memory_limit' as ran_out,
        if(is_telling and used_memory_mb > 0, used_memory_mb, null) as peak_mb
    from query_table(given)
    where owner is not null and flocked_to is null
),

kinds as (
    select
        pool, owner, acct_group, cores, request_memory_mb, gpus, count(*) as runs,
        fsum(hours) as hours, fsum(cores * hours) as core_hours,
        count(*) filter (ran_out) as runs_out_of_memory, count(peak_mb) as measured,
        quantile_disc(peak_mb, [0.5, 0.95]) as memory, max(peak_mb) as most_memory_mb,
        max(used_memory_mb) filter (ran_out) as overrun_mb,
        quantile_disc(cpu_seconds / wall_seconds, [0.5, 0.95]) filter (is_telling) as busy,
        max(cpu_seconds / wall_seconds) filter (is_telling) as most_busy_cores,
        quantile_disc(used_disk_kb / 1024, [0.5, 0.95]) filter (is_telling) as disk,
        max(used_disk_kb / 1024) as most_disk_mb, median(request_disk_kb / 1024) as request_disk_mb
    from judged
    group by all
),

needs as (
    select
        *,
        -- If more than a tenth run out, the request is too small. Else those few can be retried.
        runs_out_of_memory > 0.1 * (measured + runs_out_of_memory) as often_runs_out,
        enough_memory(greatest(overrun_mb, 1.25 * request_memory_mb)) as after_overrun_mb,
        greatest(1, ceil(round(busy[2], 1))) as enough_cores
    from kinds
),

-- A request is lowered only if half of it would do.
suggestions as (
    select
        *,
        case
            when often_runs_out then coalesce(after_overrun_mb, request_memory_mb)
            when memory[2] > request_memory_mb or enough_memory(memory[2]) <= request_memory_mb / 2
                then enough_memory(memory[2])
            else request_memory_mb
        end as suggested_memory_mb,
        if(busy[2] > 1.2 * cores or (busy is not null and enough_cores <= cores / 2), enough_cores,
            cores)
            as suggested_cores,
        if(
            most_disk_mb > request_disk_mb
                or (disk is not null and enough_memory(most_disk_mb) <= request_disk_mb / 2),
            enough_memory(most_disk_mb), request_disk_mb
        ) as suggested_disk_mb
    from needs
),

pools as (
    select pool, sum(installed) filter (resource = 'memory_mb')
        / nullif(sum(installed) filter (resource = 'cores'), 0) as mb_per_core
    from derived_capacity
    group by pool
)

select
    pool, owner, acct_group, cores, request_memory_mb, request_disk_mb, gpus, runs, measured,
    core_hours, busy[1] as median_busy_cores, busy[2] as p95_busy_cores, most_busy_cores,
    memory[1] as median_memory_mb, memory[2] as p95_memory_mb, most_memory_mb, runs_out_of_memory,
    disk[1] as median_disk_mb, disk[2] as p95_disk_mb, most_disk_mb,
    suggested_cores, suggested_memory_mb, suggested_disk_mb,
    case
        when often_runs_out then null
        when runs_out_of_memory > 0 then greatest(after_overrun_mb, enough_memory(most_memory_mb))
        when most_memory_mb > suggested_memory_mb then enough_memory(most_memory_mb)
    end as retry_memory_mb,
    -- Memory beyond a core's share of the pool's keeps other cores idle.
    hours * greatest(
        0,
        greatest(cores, request_memory_mb / mb_per_core)
            - greatest(suggested_cores, suggested_memory_mb / mb_per_core)
    ) as freed_core_hours,
    hours * greatest(0, request_memory_mb - suggested_memory_mb) / 1024 as freed_gb_hours,
    (suggested_cores, suggested_memory_mb, suggested_disk_mb)
        is distinct from (cores, request_memory_mb, request_disk_mb)
        or retry_memory_mb is not null or often_runs_out as should_change
from suggestions left join pools using (pool);

-- One row per report and size of request: what the user's runs of that size made of it.
with own as (
    select
        *,
        -- A run that was cut short, or over before it was measured, may not show what it needs.
        outcome = 'completed' and wasted_on is null and wall_seconds >= 60 as is_telling
    from period_runs
    join members on acct_group is not distinct from member
    where share > 0
)

select
    report,
    cores,
    request_memory_mb,
    count(*) as runs,
    fsum(cores * hours) as core_hours,
    if(bool_or(is_telling and used_memory_mb > 0), max(used_memory_mb), null) as most_memory_mb,
    max(cpu_seconds / wall_seconds) filter (is_telling) as most_busy_cores,
    count(*) filter (stopped_by = 'memory_limit') as runs_out_of_memory
from own
group by report, cores, request_memory_mb
order by core_hours desc, cores, request_memory_mb;

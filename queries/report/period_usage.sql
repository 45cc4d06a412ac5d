-- The period's runs and jobs, added up for each user in a group and each kind of run or job.
create temp table period_usage as
select
    pool, acct_group, owner, wasted_on, estimated, confirmed, users_word_only,
    share > 0 as is_in_period,
    is_in_period or bool_or(hours_before > 0) as is_reported,
    fsum(cores * hours) as core_hours,
    fsum(cores * hours_before) as previous_core_hours,
    fsum(gpus * hours) as gpu_hours,
    fsum(cores * wasted_hours) as wasted_core_hours,
    fsum(cpu_seconds * share) / 3600 as cpu_hours,
    -- Two figures that are compared come from the same runs.
    fsum(if(hours > 0, cpu_seconds * share, null)) / 3600 as busy_core_hours,
    fsum(if(cpu_seconds is null, null, cores * hours)) as measured_core_hours,
    fsum(if(used_memory_mb is not null and hours > 0, request_memory_mb * hours, null)) / 1024
        as memory_asked_gb_hours,
    fsum(if(request_memory_mb is not null and hours > 0, used_memory_mb * hours, null)) / 1024
        as memory_used_gb_hours,
    count(*) as runs,
    count(*) - count(started_at) as runs_of_unknown_length,
    count_if(outcome = 'running') as runs_still_going
from period_runs
where flocked_to is null
group by pool, acct_group, owner, wasted_on, estimated, confirmed, users_word_only, is_in_period
union all by name
-- Work in another pool is no part of this pool's figures.
select
    pool, acct_group, owner, true as is_in_period, true as is_reported,
    fsum(cores * hours) as flocked_core_hours
from period_runs
where flocked_to is not null and hours > 0
group by pool, acct_group, owner
union all by name
select
    pool, acct_group, owner,
    case
        when not uses_slot then null
        when finished_at < $until then case
            when status = 'removed' then 'removed'
            when has_failed(status, exit_code, signal) then 'failed'
            else 'succeeded'
        end
        when started_at < $until then 'unfinished'
    end as outcome,
    outcome is not null as is_reported,
    count(*) as jobs,
    list(wait_seconds) filter (started_at >= $since and started_at < $until) as waits
from period_jobs
group by pool, acct_group, owner, outcome;

-- What a scrape needs of the job logs and dagman.out, after $since and up to $until.
with times as (
    select pool, schedd, kind, time from stored_jobs
    union all
    select pool, schedd, kind, time from stored_dagman
),

counted as (
    select if(kind = 'event_log_header', 'seam', 'schedd') as figure, pool, schedd, time from times
    union all
    select script, pool, schedd, time
    from script_runs_between(epoch_or($since, the_beginning()), epoch_or($until, the_end()))
    where failed
)

select figure, pool, schedd as name, count(*) as events, epoch(min(time)) as first,
    epoch(max(time)) as last
from counted
where time > epoch_or($since, the_beginning()) and time <= epoch_or($until, the_end())
group by all;

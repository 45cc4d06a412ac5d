-- One row: what the logs show of knobs that they do not name.
with gaps as (
    select epoch(started_at - lag(started_at) over (order by place)) as seconds
    from derived_cycles where pool = $pool and started_at between $since and $until
),

-- The latest start of the alike jobs that had come so far.
queues as (
    select submitter, cores, came_at,
        max(started_at) over (partition by submitter, cores order by came_at) as busy_until
    from replay_jobs where started_at is not null
),

-- Short runs that ended while alike jobs waited, so that their claims could have been reused.
chances as (
    select run.*
    from (from replay_jobs where not is_unfinished and seconds < 600 and stopped_by = 'exit') as run
    asof join queues on run.submitter = queues.submitter and run.cores = queues.cores
        and run.ended_at - 2 >= queues.came_at
    where busy_until >= run.ended_at
),

starts as (
    select hash(submitter, machine, round(started_at) - unnest([0, 1])) from replay_jobs
)

select
    (select quantile_disc(seconds, [0.05, 0.9]) from gaps where seconds > 0) as cycle_gaps,
    (select count(*) from chances) as chances_of_reuse,
    (select count(*) from chances where hash(submitter, machine, round(ended_at)) in (from starts))
        as reuses,
    starvation_share() as starvation_share;

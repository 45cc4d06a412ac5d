-- One row per job: what its events say, and its latest ad in history. It may lack either.
create or replace temp table facts as
with histories as materialized (
    select * replace (starts_in_history(ad) as starts), to_timestamp(queued) as queued_at
    from history_copies as ad
    qualify row_number() over (
        partition by job_key, queued, own_schedd
        order by kind = 'job_epoch', if(kind = 'job_epoch', -epoch(time), epoch(time)), id
    ) = 1
),

-- A submission can be logged well after the job was queued, as when it is spooled.
pairs as (
    select
        job, job_key, job_id, history.id, abs(epoch(first_seen_at) - queued) as distance,
        -- Events read in the wrong zone are off by the same quarters of an hour at both ends.
        if(
            abs(epoch(submitted_at) - queued) between 890 and 26 * 3600
                and (abs(epoch(submitted_at) - queued) + 2) % 900 <= 4
                and abs(queued - epoch(submitted_at) + if(
                    kind = 'job_epoch', epoch(first_started_at) - first_started,
                    epoch(ending.time) - epoch(history.time)
                )) <= 10,
            round((epoch(submitted_at) - queued) / 900) * 900, null
        ) as zone_error
    from logged_jobs
    join histories as history using (job_key)
    where epoch(first_seen_at) between queued - 120 and epoch(history.time) + 120
        or zone_error is not null
        -- A job goes on after its latest epoch.
        or (kind = 'job_epoch' and submitted_at is null and epoch(first_seen_at) >= queued)
    qualify row_number() over (
        partition by job
        order by epoch(first_seen_at) > epoch(history.time) + 2, distance, history.id
    ) = 1
),

unique_pairs as (
    from pairs qualify row_number() over (partition by job_key, id order by distance, job_id) = 1
),

paired as (
    select
        logged.* replace (
            coalesce(logged.job, hash(history.job_key, history.id)) as job,
            coalesce(logged.job_key, history.job_key) as job_key,
            coalesce(logged.job_id, history.id) as job_id,
            coalesce(logged.source, history.source) as source,
            coalesce(logged.source_offset, history.source_offset) as source_offset
        ),
        if(history.id is null, null, history) as history,
        coalesce(history.kind = 'job_history', false) as has_left,
        zone_error,
        coalesce(submitted_at, history.queued_at, first_seen_at) as began_at,
        greatest(last_seen_at, history.time) as last_known_at
    from logged_jobs as logged
    left join unique_pairs as pair using (job)
    full join histories as history on history.job_key = pair.job_key and history.id = pair.id
)

select paired.*, due_jobs.pool, schedd, cluster_id, proc_id, by_admin_logs, known_from
from paired
join due_jobs using (job_key)
left join configurations
    on due_jobs.pool = configurations.pool and began_at >= known_from and began_at < known_until;

-- One row per job that was matched once and ran once, with how far its match is from its start.
create or replace macro matches_against_starts(since, until) as table
with matches as (
    select
        hash(pool, job_schedd, cluster_id, proc_id) as job, any_value(pool) as pool,
        any_value(job_schedd) as schedd, any_value(time) as time,
        any_value(cluster_id) as cluster_id, any_value(proc_id) as proc_id,
        any_value(source) as source, any_value(source_offset) as source_offset
    from request_lines
    where kind = 'match' and time between since and until and job_schedd is not null
    group by job
    having count(*) = 1
),

starts as (
    select hash(pool, schedd, cluster_id, proc_id) as job, min(started_at) as started_at
    from sound_runs where started_at between since and until
    group by job
    having count(*) = 1
)

select matches.* exclude (job), 'its start' as against, epoch(time) - epoch(started_at) as error
from matches join starts using (job);

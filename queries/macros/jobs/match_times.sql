-- One row per job that was matched once and ran once, with how far its match is from its start.
create or replace macro matches_against_starts(since, until) as table
with matches as not materialized (
    select
        hash(pool, job_schedd, cluster_id, proc_id) as job, pool, job_schedd as schedd, time,
        cluster_id, proc_id, source, source_offset
    from request_lines
    where kind = 'match' and time between since and until and job_schedd is not null
),

starts as (
    select job, min(started_at) as started_at
    from (
        select hash(pool, schedd, cluster_id, proc_id) as job, started_at
        from sound_runs where started_at between since and until
        union all
        select job, null from matches
    )
    group by job
    having count(*) = 2 and count(started_at) = 1
)

select matches.* exclude (job), 'its start' as against, epoch(time) - epoch(started_at) as error
from matches join starts using (job);

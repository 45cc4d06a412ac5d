-- One row per job that was matched once and ran once, with how far its match is from its start.
-- A file must have three such jobs that are about an hour off, since input can be slow to arrive.
create or replace macro matches_against_starts(since, until) as table
with matches as (
    select
        pool, job_schedd as schedd, min(time) as time, cluster_id, proc_id, min(source) as source,
        min(source_offset) as source_offset
    from request_lines where kind = 'match' and time between since and until
    group by pool, job_schedd, cluster_id, proc_id
    having count(*) = 1
),

starts as (
    select pool, schedd, cluster_id, proc_id, min(started_at) as started_at
    from sound_runs where started_at between since and until
    group by all
    having count(*) = 1
)

select matches.*, 'its start' as against, epoch(time) - epoch(started_at) as error
from matches join starts using (pool, schedd, cluster_id, proc_id)
window file as (partition by pool, schedd, source)
qualify count(*) over file >= 3 and abs(median(error) over file) >= 3000;

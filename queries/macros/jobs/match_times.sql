-- One row per sampled job that was matched once and ran once, with how far its match is from its
-- start.
create or replace macro matches_against_starts(since, until) as table
with all_matches as (
    select pool, job_schedd as schedd, time, cluster_id, proc_id, source, source_offset
    from request_lines
    where kind = 'match' and time between since and until and job_schedd is not null
),

matches as materialized (
    select * exclude (is_sampled) from with_sample('all_matches', since, until) where is_sampled
),

starts as (
    select pool, schedd, cluster_id, proc_id, min(started_at) as started_at
    from (
        select pool, schedd, cluster_id, proc_id, started_at
        from with_sample('sound_runs', since, until)
        where is_sampled and started_at between since and until
        union all
        select pool, schedd, cluster_id, proc_id, null from matches
    )
    group by all
    having count(*) = 2 and count(started_at) = 1
)

select matches.*, 'its start' as against, epoch(time) - epoch(started_at) as error
from matches join starts using (pool, schedd, cluster_id, proc_id);

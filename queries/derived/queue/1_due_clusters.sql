create or replace temp table due_clusters as select distinct cluster_id from due;

create or replace temp table former_waits as
from derived_waits where is_from_census and cluster_id in (from due_clusters);

delete from derived_jobs where is_from_census and cluster_id in (from due_clusters);
delete from derived_waits where is_from_census and cluster_id in (from due_clusters);

-- One row per range of those clusters' jobs and state that a census showed them in. `gone_at` is
-- the first census of their schedd after the last that did.
create or replace temp table queued_ranges as
select shown.*, time as gone_at
from (
    select
        * exclude (since, last_seen, source, source_offset), min(since) as since,
        max(last_seen) as last_seen, arg_min(source, since) as source,
        arg_min(source_offset, since) as source_offset
    from derived_queued where cluster_id in (from due_clusters)
    group by all
) as shown
asof left join (from derived_censuses where part = 'queue' and is_whole) as later
    on shown.pool = later.pool and shown.schedd = later.schedd and last_seen < time;

-- One row per job that a log tells of, and range that it is in.
create or replace temp table logged_queued as
select job.rowid as row_id, job.proc_id, queued.rowid as range_id, queued.since,
    {cpus: queued.request_cpus, memory_mb: queued.request_memory_mb, gpus: queued.request_gpus}
        as request
from (select rowid, * from derived_jobs where cluster_id in (from due_clusters)) as job
join queued_ranges as queued using (pool, schedd, cluster_id)
where job.proc_id between queued.proc_id and last_proc_id
    -- The id may have been another job's, before or since.
    and coalesce(epoch(finished_at) >= queued, not is_superseded or epoch(last_known_at) >= queued)
    and (submitted_at is null or epoch(submitted_at) <= epoch(last_seen) + 120);

update derived_jobs as job set queued_request = asked.request
from (
    select job.rowid as row_id, arg_min(request, (since, request)) as request
    from derived_jobs as job left join logged_queued on job.rowid = row_id
    where cluster_id in (from due_clusters) and request_cpus is null
    group by all
) as asked
where job.rowid = asked.row_id and queued_request is distinct from asked.request;

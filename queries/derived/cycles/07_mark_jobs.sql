-- A job depends on the groups of its time and, if no ad in the EventLog says whose it is, on the
-- submitters that the negotiator names for its cluster.
select 1 from regrouped
union all
select 1 from derived_jobs
where lacks_ad and cluster_id in (select cluster_id from requested_clusters)
limit 1;

insert into derived_marks by name
with requested as materialized (
    select rowid as job, * from derived_jobs semi join requested_clusters using (pool, cluster_id)
    where lacks_ad
),

affected as (
    select pool, schedd, cluster_id, proc_id, last_known_at as time
    from derived_jobs join regrouped using (pool)
    where began_at between since and until
    union all
    select pool, schedd, cluster_id, proc_id, last_known_at
    from requested
    left join submitters_of('requested') as latest using (job)
    where requested.negotiated_as is distinct from latest.negotiated_as
)

from marks_of_jobs('affected');

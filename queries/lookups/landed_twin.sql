-- A job of the batch that is also stored under another pool or schedd. Schedds count their jobs
-- alike, so its id and its second are not enough: what both records say of the schedd must agree.
select new.pool, new.schedd, new.source, cluster_id, proc_id, old as stored
from submissions_in('changed_events', 'changed_events') as new
join (
    from submissions_in($events, $ads)
    where time between $since and $until and cluster_id between $first_cluster and $last_cluster
) as old using (cluster_id, proc_id)
where (new.pool, new.schedd) != (old.pool, old.schedd) and case
    when new.is_ad and old.is_ad then new.queued = old.queued and new.time = old.time
        and coalesce(new.own_schedd = old.own_schedd, true)
    when new.is_ad or old.is_ad then abs(new.queued - old.queued) <= 1 and coalesce(
        is_address_of(
            coalesce(new.submit_host, old.submit_host), null,
            coalesce(new.own_schedd, old.own_schedd)
        ),
        new.pool = old.pool
    )
    else new.submit_host = old.submit_host and is_zones_apart(new.queued - old.queued, 0)
end
order by cluster_id, proc_id
limit 1;

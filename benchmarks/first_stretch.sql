-- What earlier_copy.sql copies.
set variable stretch = (
    select {
        copy: $copy, seconds: $seconds, since: to_timestamp($start),
        until: to_timestamp($start + $seconds), first_cluster: $first_cluster,
        last_cluster: max(cluster_id), clusters: max(cluster_id) - $first_cluster + 1
    }
    from raw_jobs
    where time >= to_timestamp($start) and time < to_timestamp($start + $seconds)
        and cluster_id >= $first_cluster
);

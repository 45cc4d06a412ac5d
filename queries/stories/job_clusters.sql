create temp table story_clusters as select try_cast(split_part($name, '.', 1) as bigint)
    as cluster_id;

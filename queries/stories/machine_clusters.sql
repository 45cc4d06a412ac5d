-- Every cluster that may have run on this machine.
create temp table story_clusters as
select cluster_id from stored_jobs where $name in slot or $name in execute_host
union
select cluster_id from stored_history where $name in slot;

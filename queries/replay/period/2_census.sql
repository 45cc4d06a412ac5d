-- The first census of each hour is whole, so the hour before the period has all that it needs.
create temp table replay_census as
select
    kind, schedd, name, digest, machine, cluster_id, proc_id, last_proc_id, max(time) as last_seen,
    arg_max({cores: cores, memory_mb: memory_mb, gpus: gpus}, time) as size,
    any_value(ad) as ad, any_value(lacks) as lacks, any_value(withheld) as withheld
from stored_census
where pool = $pool and time between $since - interval 1 hour and $until
    and kind in ('slot_seen', 'jobs_seen', 'ad_defined') and state is distinct from 'offline'
group by all;

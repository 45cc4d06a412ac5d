delete from raw_{family} as stored
using read_parquet($paths, hive_partitioning = false) as archived
where (stored.time, stored.id, stored.origin) = (archived.time, archived.id::uuid, archived.origin);

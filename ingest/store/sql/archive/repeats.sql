-- Run once the file's rows have left the table, and before the view takes it in.
select count(*)
from stored_{family}
semi join (
    select time, id::uuid as id, origin from read_parquet($paths, hive_partitioning = false)
) using (time, id, origin);

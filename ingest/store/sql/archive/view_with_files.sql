-- A view takes no parameters, so the paths come quoted. The bound on `time` lets a query of recent
-- events leave the files unopened.
create or replace view stored_{family} as
from raw_{family}
union all by name
select {columns}
from read_parquet([{paths}], hive_partitioning = false)
where time <= '{last_at}'::timestamptz;

-- A view takes no parameters, so the paths come quoted. `schema` gives a file that is older than a
-- column that column's default; `union_by_name` would open every file for every query. The bound on
-- `time` lets a query of recent events leave the files unopened.
create or replace view stored_{family} as
from raw_{family}
union all by name
from read_parquet([{paths}], hive_partitioning = false, schema = map {{{columns}}})
where time <= '{last_at}'::timestamptz;

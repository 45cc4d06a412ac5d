insert into archive_files
select $family, $folder, $name, count(*), max(time)
from read_parquet($path, hive_partitioning = false)
returning events;

insert into archive_files
select $family, $folder, array_to_string(parse_path(filename)[-3:], '/'), count(*), max(time)
from read_parquet($paths, hive_partitioning = false, filename = true)
group by filename
returning events;

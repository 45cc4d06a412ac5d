-- UUID and JSON go as text, which every reader of Parquet knows.
copy (select {columns}, time::date as date from raw_{family} where time >= $since and time < $until)
to $folder (format parquet, compression zstd, partition_by date);

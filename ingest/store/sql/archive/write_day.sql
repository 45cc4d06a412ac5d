-- UUID and JSON go as text, which every reader of Parquet knows.
copy (
    select {columns}
    from raw_{family}
    where time >= $day::timestamptz and time < least($day::timestamptz + interval 1 day, $before)
) to $path (format parquet, compression zstd, use_tmp_file false);

-- From here on no query can touch another file or change a setting.
set global TimeZone = 'UTC';
-- Where it underestimates a table, DuckDB would otherwise do an ASOF join in quadratic time.
set global asof_loop_join_threshold = 0;
-- Where a query reads a table twice, this optimizer stores millions of rows before filtering them.
set global disabled_optimizers = 'common_subplan';
-- The archive's files never change.
set global parquet_metadata_cache = true;
set enable_external_access = false;
set lock_configuration = true;

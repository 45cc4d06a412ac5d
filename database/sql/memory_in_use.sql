-- All but the cache of the file's blocks.
select sum(memory_usage_bytes) from duckdb_memory() where tag != 'BASE_TABLE';

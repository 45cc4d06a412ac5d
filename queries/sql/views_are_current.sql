select count(*) from duckdb_views() where view_name = 'events' and comment = $fingerprint;

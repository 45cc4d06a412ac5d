select view_name, comment from duckdb_views() where database_name = current_database();

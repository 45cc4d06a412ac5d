attach {path} as {name} (type duckdb, read_only);

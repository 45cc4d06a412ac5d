select table_name, comment from duckdb_tables() where table_name = 'derived_marks'
union all
select view_name, comment from duckdb_views() where view_name = 'events';

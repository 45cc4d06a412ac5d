select table_name as view, column_name as name, data_type as type
from duckdb_columns()
where not internal
order by table_name, column_index;

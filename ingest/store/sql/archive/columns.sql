select column_name, data_type, coalesce(column_default, 'NULL')
from duckdb_columns()
where database_name = current_database() and table_name = $table
order by column_index;

-- The rows of a table, such that DuckDB takes them for few. In a join it then hashes these, and not
-- millions on the other side whose number it has underestimated.
create or replace macro few(rows) as table
select unnest(list(each_row), max_depth := 2) from query_table(rows) as each_row;

select distinct {column}::varchar from {table} where regexp_matches({column}::varchar, $clues);

update {table} set {column} = changes.new from changes where {column}::varchar = changes.old;

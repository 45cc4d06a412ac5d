set variable only_cluster = split_part($name, '.', 1)::bigint;

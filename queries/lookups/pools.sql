select distinct pool from derived_log_spans order by pool;

select min(first_at) as since, max(last_at) as until from derived_log_spans where dag = $name;

select epoch(min(least(first_at, first_queued_at))) as first from derived_log_spans;

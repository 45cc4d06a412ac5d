select distinct pool, schedd from derived_log_spans where origin in ('event_log', 'history');

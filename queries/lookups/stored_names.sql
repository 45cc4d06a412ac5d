select distinct pool, schedd, origin in ('event_log', 'history') as is_admins
from derived_log_spans
where family in ('jobs', 'history');

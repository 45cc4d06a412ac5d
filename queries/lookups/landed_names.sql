select distinct pool, schedd, origin in ('event_log', 'history') as is_admins from changed_events;

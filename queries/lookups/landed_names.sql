select distinct pool, schedd from changed_events;

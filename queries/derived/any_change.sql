select id from changed_events limit 1;

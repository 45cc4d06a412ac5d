drop view changed_events;

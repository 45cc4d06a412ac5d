create or replace temp view changed_events as from {table};

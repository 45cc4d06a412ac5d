-- One row per stretch of log that is missing.
create or replace view gaps as select * exclude (is_in_event_log) from derived_gaps;

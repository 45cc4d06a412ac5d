-- One row per event in a user's log that does not count towards any job.
create or replace view disbelieved as select * exclude (submit_host) from derived_disbelieved;

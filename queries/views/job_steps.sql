-- One row per event in a job's life, but for its updates of size.
create or replace view job_steps as from derived_job_steps where is_believed(by_admin_logs);

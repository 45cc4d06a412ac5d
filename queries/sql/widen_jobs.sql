-- Undoes narrow_jobs.sql.
drop view temp.scoped_jobs;
drop view temp.scoped_history;
drop table temp.scoped_configurations;
drop table temp.job_history;
drop table temp.job_steps;
drop table temp.job_attributions;

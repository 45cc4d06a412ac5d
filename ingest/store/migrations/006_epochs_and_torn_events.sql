-- raw_history gains rows of kind job_epoch, one per attempt to run, and more of each job's ad.
alter table raw_history add column global_job_id varchar;
alter table raw_history add column routed_to varchar;
alter table raw_history add column routed_from varchar;
alter table raw_history add column routed_by varchar;
alter table raw_history add column materialized bigint;
alter table raw_history add column shadow_starts bigint;
alter table raw_history add column last_executing bigint;
alter table raw_history add column committed_seconds double;
alter table raw_history add column last_checkpoint bigint;
alter table raw_history add column checkpoint_number bigint;
alter table raw_history add column checkpoint_exit_code bigint;
alter table raw_history add column holds bigint;
alter table raw_history add column hold_reason varchar;
alter table raw_history add column hold_code bigint;
alter table raw_history add column hold_subcode bigint;
alter table raw_history add column last_vacated bigint;
alter table raw_history add column vacate_reason varchar;
alter table raw_history add column vacate_code bigint;
alter table raw_history add column vacate_subcode bigint;
alter table raw_history add column last_status bigint;

-- True for an event whose record was cut short, and may lack fields.
alter table raw_jobs add column torn boolean;

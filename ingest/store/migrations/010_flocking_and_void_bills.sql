alter table raw_history add column remote_pool varchar;

alter table raw_daemons add column cores double;
alter table raw_daemons add column memory_mb double;
alter table raw_daemons add column gpus double;

-- When the period was reopened. Its bill stays on record, and no longer counts.
alter table closed_bills add column voided_at timestamptz;

-- An export knows by this which database it mirrors. Backups share it.
insert into checkpoints values ('database_id', uuid()::varchar);

-- database/making_private.py then takes secrets out of what is stored, and closes the files.
insert into checkpoints values ('making_private', 'clean');

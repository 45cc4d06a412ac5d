-- One row per event that was taken back.
create or replace view retracted as
select retracted_id as id from raw_pipeline where kind = 'retraction';

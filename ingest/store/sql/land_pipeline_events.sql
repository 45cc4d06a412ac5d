insert into raw_pipeline by name
select *
from changed_events as batch
anti join raw_pipeline on batch.id::uuid = raw_pipeline.id;

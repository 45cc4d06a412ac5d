insert into raw_pipeline by name
select *
from batch
anti join raw_pipeline on batch.id::uuid = raw_pipeline.id;

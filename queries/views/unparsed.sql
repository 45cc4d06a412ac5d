-- One row per damaged record. `time` is that of the event before it.
create or replace view unparsed as
select nullif(pool, '') as pool, schedd, time, source, source_offset, reason, text, file_id
from raw_pipeline
anti join retracted using (id)
where kind = 'unparsed';

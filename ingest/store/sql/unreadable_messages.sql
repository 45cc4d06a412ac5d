select id::varchar, text
from raw_pipeline
where kind = 'unparsed'
    and starts_with(source, 'kafka:')
    and id not in (select retracted_id from raw_pipeline where kind = 'retraction');

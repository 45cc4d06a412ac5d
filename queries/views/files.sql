-- One row per file that `load` or `run` is keeping track of, under the name it last had.
create or replace view files as
select
    value ->> 'pool' as pool,
    value ->> 'schedd' as schedd,
    value ->> 'file_id' as file_id,
    coalesce(try(url_decode(value ->> 'path')), value ->> 'path') as path,
    value ->> 'origin' as origin,
    value ->> 'zone' as timezone,
    coalesce((value ->> 'offset')::bigint, 0) as bytes_read
from checkpoints
where starts_with(key, 'file:');

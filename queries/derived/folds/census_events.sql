-- Two dumps may both hold a record, and then either will do.
select distinct on (pool, time, part, schedd, kind, name, digest)
    * exclude (id, origin, guessed, file_id) replace (second_of(time) as time)
from chunk_of('census')
order by pool, time, part, schedd, kind, name, digest, source, source_offset;

-- The refresher works on one chunk of time after another. It keeps the bounds in the variable
-- `chunk`, which DuckDB treats as constants, so that it skips all other rows unread.

create or replace macro chunk_between(since, until) as {
    since: since,
    until: until,
    archived: (select coalesce(list(distinct family), []) from archive_files where last_at >= since)
};

create or replace macro is_in_chunk(at_time)
    as at_time between getvariable('chunk').since and getvariable('chunk').until;

-- The archive is opened only if the chunk reaches into it, so that new events land while its
-- storage is away.
create or replace macro chunk_of(family) as table
from query_table(if(list_contains(getvariable('chunk').archived, family), 'stored_',
    'raw_') || family)
where is_in_chunk(time);

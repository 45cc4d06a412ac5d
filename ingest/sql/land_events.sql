-- Adds the rows of `batch` that the table lacks. An event's id fixes its time, so only a span of
-- the table is searched. {table} is one of our own table names, which cannot be a parameter.
insert into {table} by name
select *
from batch
anti join (
    select id as known_id, origin as known_origin from {table} where time between $since and $until
)
    on batch.id::uuid = known_id and batch.origin = known_origin
where time between $since and $until;

-- Adds the rows of `changed_events` that are new. An event's id fixes its time, so only a span of
-- what is stored is searched. The braces name our own tables, which a parameter cannot.
insert into raw_{family} by name
select *
from changed_events as batch
anti join (
    select id as known_id, origin as known_origin
    from {known}_{family} where time between $since and $until
)
    on batch.id::uuid = known_id and batch.origin = known_origin
where time between $since and $until
-- This keeps the insert on one thread. It then copies less, and the rows keep their order, in
-- which they compress better.
limit 100%;

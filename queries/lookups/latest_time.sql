-- The last time that has data. A stray stamp does not count, nor a date ahead in a user's log.
with spans as materialized (from dated_spans(to_timestamp($now)) where not is_stray),

trusted as (
    select max(last_at) as latest
    from spans
    where origin not in ('user_log', 'nodes_log', 'dagman_out')
)

select epoch(max(last_at)) as latest
from spans, trusted
where last_at <= seconds_after(greatest(to_timestamp($now), trusted.latest), 86400);

-- The last time that has data. A date far ahead in a user's log does not count.
with trusted as (
    select max(last_at) as latest
    from derived_log_spans
    where origin not in ('user_log', 'nodes_log', 'dagman_out')
)

select epoch(max(last_at)) as latest
from derived_log_spans, trusted
where last_at <= seconds_after(greatest(to_timestamp($now), trusted.latest), 86400);

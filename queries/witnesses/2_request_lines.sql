-- One row per address in the negotiator's lines that belongs to one known schedd.
create or replace view schedd_addresses as
with negotiated as (
    select distinct pool, unnest(schedd_addresses) as schedd_address
    from derived_log_spans where family = 'negotiator'
),

spans as not materialized (
    from derived_log_spans
    where family in ('jobs', 'history')
        and (origin in ('event_log', 'history') or not admin_logs_only())
),

submit_hosts as materialized (
    select distinct pool, schedd, origin, unnest(schedd_addresses) as submit_host from spans
),

-- A schedd of which no submission is logged is known by its name alone.
known as (
    from submit_hosts
    union all by name
    select distinct pool, schedd from spans anti join submit_hosts using (pool, schedd)
),

-- The very address is the best evidence, and the EventLog outranks users' logs.
likeliest as (
    select pool, schedd_address, schedd
    from negotiated
    join known using (pool)
    where is_address_of(schedd_address, submit_host, schedd)
    qualify rank() over (
        partition by pool, schedd_address
        order by schedd_address is distinct from submit_host, origin_rank(origin)
    ) = 1
)

select pool, schedd_address, min(schedd) as job_schedd
from likeliest
group by all
having count(distinct schedd) = 1;

-- One row per `Matched` or `Rejected` line.
create or replace view request_lines as
from derived_requests left join few('schedd_addresses') using (pool, schedd_address);

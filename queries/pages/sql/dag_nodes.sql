-- What failed comes first, then the rest in the order in which it began.
with run as materialized (from page_dag_runs where number = $run)

select
    node, status, attempts, critical, reason, cluster_id, started_at, ended_at, waiting_seconds,
    running_seconds,
    min(started_at) over () as first_at,
    greatest(max(started_at) over (), max(ended_at) over (), if(
        bool_or(started_at is not null and ended_at is null) over (), $until, null
    )) as last_at
from dag_nodes_of('run', $since, $until, $name)
order by status != 'failed', critical is not true, started_at nulls last, last_place, node;

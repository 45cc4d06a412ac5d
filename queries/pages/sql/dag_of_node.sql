select arg_max(dag, time) as dag
from dagman_events
where time between $submitted_at::timestamptz - interval 1 hour
        and $submitted_at::timestamptz + interval 1 hour
    and kind = 'node_submitted' and cluster_id = $cluster and node = $dag_node
    and (pool, schedd) = ($pool, $schedd);

-- The failed run of a DAG that the job $cluster managed, if it is a DAGMan's.
with managed as materialized (
    from dag_runs_between($since, $until, null)
    where (pool, schedd, dagman_id) = ($pool, $schedd, $cluster) and status = 'failed'
)

from dag_outcomes_of('managed', $since, $until, null) order by ended_at desc limit 1;

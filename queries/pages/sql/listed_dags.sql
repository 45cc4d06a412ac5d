-- The runs of DAGs that were going in the period. DAGMan can be silent for days while a node runs.
create temp table listed_dags as
select pool, schedd, dag, owner, started_at, ended_at, coalesce(status, 'unknown') as state, nodes,
    dag_run_id::varchar as run_id, done, failed, is_latest,
    epoch(ended_at) - epoch(started_at) as seconds
from dag_runs_in_sight($since - interval 7 days, the_end(), null)
where is_seen and pool = coalesce($pool, pool) and coalesce(started_at < $until, true)
    and coalesce(ended_at >= $since, is_latest or started_at >= $since);

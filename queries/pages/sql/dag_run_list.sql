select
    number, owner, started_at, ended_at, coalesce(status, 'unknown') as state, nodes, done, failed,
    dag_run_id::varchar as run_id, is_rescue, dagman_id,
    epoch(ended_at) - epoch(started_at) as seconds
from page_dag_runs
order by number desc;

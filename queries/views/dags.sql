-- One row per run of a DAG.
create or replace view dags as
select
    pool, schedd, dag, owner, started_at, ended_at, status, nodes, done, failed, futile, exit_code,
    is_rescue, dagman_id, dag_run_id, source, source_offset
from dag_runs_between(the_beginning(), the_end(), null);

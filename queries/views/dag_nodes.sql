-- One row per node in a run of a DAG.
create or replace view dag_nodes as
with dag_runs as materialized (from dag_runs_between(the_beginning(), the_end(), null))

select * exclude (has_outline, last_place, fault_line)
from dag_nodes_of('dag_runs', the_beginning(), the_end(), null);

-- One row per line of dagman.out. Without `wanted`, of all DAGs.
create or replace macro dag_lines_between(since, until, wanted) as table
select *, place_in_dag(e) as place
from dagman_events as e
where time between since and until and (wanted is null or dag = wanted);

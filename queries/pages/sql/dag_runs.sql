create temp table page_dag_runs as
select *, row_number() over (order by first_place) as number
from dag_runs_between($since, the_end(), $name)
where (pool, schedd) = ($pool, $schedd);

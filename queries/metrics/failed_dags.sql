-- One row per schedd with DAGs whose latest run failed in the last day.
select pool, schedd, count(*) as dags
from dag_runs_between(to_timestamp($at - 86400), to_timestamp($at), null)
where is_latest and status = 'failed'
group by all;

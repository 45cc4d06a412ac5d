-- One row per DAG that the EventLog names and whose logs cannot be read at present.
create or replace view unreadable_dags as
select pool, schedd, owner, source as nodes_log, time as noticed_at, reason
from raw_pipeline
where kind = 'dag_access'
qualify row_number() over (partition by pool, schedd, owner, source order by time desc) = 1
    and reason is not null;

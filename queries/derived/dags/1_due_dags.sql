-- One row per DAG, with the place from which its runs are derived again. A changed line can show
-- that the run before it was a recovery, so that is the start of the last run but one.
create or replace temp table due_dags as
with marked as (select pool, schedd, dag, min(first_at) as changed_at from due group by all)

select
    pool, schedd, dag, coalesce(max(run.first_place, 2)[2], 0) as first_place,
    coalesce(max(first_line_at, 2)[2], min(first_line_at), changed_at) as since
from marked
left join (
    from derived_dag_runs join marked using (pool, schedd, dag) where first_line_at < changed_at
) as run using (pool, schedd, dag, changed_at)
group by pool, schedd, dag, changed_at;

set variable chunk = (
    select chunk_between(min(since), coalesce(max(last_at), min(since)))
    from due_dags left join derived_log_spans using (pool, schedd, dag)
);

delete from derived_dag_runs as run using due_dags as due
where (run.pool, run.schedd, run.dag) = (due.pool, due.schedd, due.dag)
    and run.first_place >= due.first_place;

-- One row per DAG that the viewer sees, and schedd. Its page tells of all its runs, so the viewer
-- must see them all. Without $dag, of all DAGs.
with dags as (
    select pool, schedd, dag, min(first_at) as first_at, max(last_at) as until
    from derived_log_spans
    where dag = coalesce($dag, dag)
    group by all
),

seen as (
    select pool, schedd, dag, bool_and(is_seen) as is_seen
    from dag_runs_in_sight(the_beginning(), the_end(), $dag)
    where not is_seen(null, null)
    group by all
)

select
    'dag' as kind, dag as name, dag, pool, schedd, first_at, until, epoch(until) as last_at,
    true as is_seen
from dags
left join seen using (pool, schedd, dag)
where coalesce(seen.is_seen, is_seen(null, null))
order by until desc, dag, pool, schedd;

select 1 from derived_dag_runs limit 1;

-- A DAGMan that is killed may have written its last line days before.
with recursive failures as materialized (
    from dag_runs_between($since - interval 7 days, $until, null)
    where is_latest and status = 'failed' and ended_at >= $since
),

outcomes as materialized (from dag_outcomes_of('failures', $since - interval 7 days, $until, null)),

nodes as materialized (
    select pool, schedd, dag as outer_dag, dagman_id as outer_id,
        unnest(culprits).cluster_id as node_id
    from outcomes
),

-- One row per sub-DAG and DAG above it that has failed with it.
nesting as (
    select pool, schedd, node_id as dagman_id, outer_dag, outer_id, 1 as depth from nodes
    union all
    select pool, schedd, dagman_id, nodes.outer_dag, nodes.outer_id, depth + 1
    from nesting join nodes using (pool, schedd)
    where node_id = nesting.outer_id and depth < 8
)

select
    *, dag as subject, time_text(ended_at) as ended, ended_at as first_at, ended_at as last_at,
    coalesce(outer_dag, dag) as shared_cause,
    list_append(list_transform(culprits[:5], lambda culprit: culprit.line), last_line) as evidence
from outcomes
left join (
    select pool, schedd, dagman_id, arg_max(outer_dag, depth) as outer_dag from nesting group by all
) using (pool, schedd, dagman_id)
order by outer_dag is not null, ended_at desc, dag;

-- One row per run in the table `dag_runs`, with what a few sentences can say of its nodes.
create or replace macro dag_outcomes_of(dag_runs, since, until, wanted) as table
with of_nodes as (
    select
        dag_run_id,
        count(*) filter (status = 'failed' and failed_in is distinct from 'dag') as culprit_count,
        list(
            {
                node: node, failed_in: failed_in, reason: reason, attempts: attempts,
                cluster_id: cluster_id, line: fault_line, is_sub_dag: is_sub_dag is true
            }
            order by last_place, node
        ) filter (status = 'failed' and failed_in is distinct from 'dag')[:10] as culprits,
        count(*) filter (status in ('queued', 'running')) as open_count,
        list({node: node, status: status, cluster_id: cluster_id} order by status, started_at, node)
            filter (status in ('queued', 'running'))[:3] as open_nodes,
        bool_or(has_outline) as has_outline,
        count(*) filter (status = 'futile') as futile_named,
        list(node order by node) filter (status = 'futile')[:3] as futile_names,
        count(*) filter (critical) as path_length,
        list(node order by last_place) filter (critical)[:10] as path,
        if(
            bool_or(critical and cluster_id is not null and running_seconds is null), null,
            sum(running_seconds) filter (critical)
        ) as path_running_seconds,
        sum(waiting_seconds) filter (critical) as path_waiting_seconds
    from dag_nodes_of(dag_runs, since, until, wanted)
    left join (
        select distinct pool, schedd, dagman_id as cluster_id, true as is_sub_dag
        from derived_dag_runs where last_line_at >= since
    ) using (pool, schedd, cluster_id)
    group by dag_run_id
)

select
    *, epoch(ended_at) - epoch(started_at) as seconds,
    -- DAGMan's count includes nodes of its own making.
    if(has_outline, futile_named, greatest(futile_named, futile)) as futile_count
from query_table(dag_runs)
left join of_nodes using (dag_run_id);

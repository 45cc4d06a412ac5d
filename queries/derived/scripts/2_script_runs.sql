-- One row per finished PRE or POST script. A POST script leaves an event in the nodes log and a
-- verdict in dagman.out. Every verdict counts, and every event that no verdict claims.
insert into derived_script_runs by name
with retries as (
    select pool, schedd, dag, node, time, count(*) as retries
    from node_lines
    where kind = 'node_retried'
    group by all
),

in_both_logs as materialized (
    select distinct unnest([line.id, event.id]) as id
    from node_lines as line
    join post_events as event using (pool, schedd, dag, node)
    where abs(epoch(line.time) - epoch(event.time)) <= 3600
),

-- DAGMan invents the same ids in every DAG, so equal keys are paired off by `twin`,
-- first those of DAGs that have both logs.
verdicts as materialized (
    select
        node_lines.*,
        row_number() over (
            partition by pool, schedd, node, script, cluster_id, subproc_id, time
            order by id in (from in_both_logs) desc, dag, id
        ) as twin,
        not skipped_node and exit_code is distinct from 0 as failed,
        failed and row_number() over (
            partition by pool, schedd, dag, node, time, failed order by source_offset, id
        ) <= coalesce(retries, 0) as retried
    from node_lines
    left join retries using (pool, schedd, dag, node, time)
    where kind = 'script_ended'
),

terminations as materialized (
    select
        *,
        row_number() over (
            partition by pool, schedd, node, cluster_id, subproc_id, time
            order by id in (from in_both_logs) desc, dag, id
        ) as twin
    from post_events
),

claimed as (
    select t.id, epoch(v.time) - epoch(t.time) as delay
    from (from verdicts where script = 'post') as v
    asof join terminations as t
        on v.pool = t.pool and v.schedd = t.schedd and v.node = t.node and v.twin = t.twin
        and v.cluster_id = t.cluster_id and v.subproc_id = t.subproc_id and v.time >= t.time
    where v.time = t.time or not v.exact_time
    union all
    -- At a low verbosity a verdict has no job id.
    select t.id, epoch(v.time) - epoch(t.time)
    from (from verdicts where script = 'post' and cluster_id is null) as v
    asof join terminations as t
        on v.pool = t.pool and v.schedd = t.schedd and v.node = t.node
        and parse_filename(v.dag) = parse_filename(t.dag) and v.time >= t.time
),

runs as (
    from verdicts
    union all by name
    select *, 'post' as script
    from terminations anti join (from claimed where delay <= 86400) using (id)
)

select
    pool, schedd, time, dag, node, script, failed, exit_code, retried, dagman_id, file_owner, id,
    origin, source, source_offset, file_id,
    -- DAGMan logs the raw wait status.
    if(runs.signal > 0, runs.signal & 127, null) as signal,
    if(runs.signal > 0, runs.signal & 128 > 0, null) as core_dumped,
    if(cluster_id > 0, cluster_id, null) as cluster_id
from runs
semi join due_nodes as due
    on runs.pool = due.pool and runs.schedd = due.schedd and coalesce(node, '') = due.name
    and time between since and until
order by time;

-- One row per finished PRE or POST script. A POST script leaves a 016 in the nodes log and a
-- verdict in dagman.out. Every verdict counts, and every 016 that no verdict claims.
create or replace macro script_runs_between(since, until) as table
with dagman as (
    from dagman_events_between(since - interval 1 hour, until + interval 1 hour)
    where kind in ('script_ended', 'node_retried')
),

post_events as (
    from job_events_between(since - interval 1 hour, until + interval 1 hour) where code = 16
),

retries as (
    select pool, schedd, dag, node, time, count(*) as retries
    from dagman
    where kind = 'node_retried'
    group by all
),

-- DAGMan invents the same ids in every DAG, so equal keys are paired off by `twin`,
-- first those of DAGs that have both logs.
verdicts as (
    select
        dagman.*,
        row_number() over (
            partition by pool, schedd, node, script, cluster_id, subproc_id, time
            order by dag in (select dag from post_events) desc, dag, id
        ) as twin,
        not skipped_node and exit_code is distinct from 0 as failed,
        failed and row_number() over (
            partition by pool, schedd, dag, node, time, failed order by source_offset
        ) <= coalesce(retries, 0) as retried
    from dagman
    left join retries using (pool, schedd, dag, node, time)
    where kind = 'script_ended'
),

terminations as (
    select
        id, time, pool, schedd, dag, dag_node as node, cluster_id, subproc_id, exit_code, signal,
        origin, file_owner, source, source_offset, file_id,
        not normal_exit or exit_code != 0 as failed,
        row_number() over (
            partition by pool, schedd, dag_node, cluster_id, subproc_id, time
            order by dag in (select dag from dagman) desc, dag, id
        ) as twin
    from post_events
),

claimed as (
    select t.id
    from (from verdicts where script = 'post') as v
    asof join terminations as t
        on v.pool = t.pool and v.schedd = t.schedd and v.node = t.node and v.twin = t.twin
        and v.cluster_id = t.cluster_id and v.subproc_id = t.subproc_id and v.time >= t.time
    where v.time = t.time or not v.exact_time
    union all
    -- At a low verbosity a verdict has no job id.
    select t.id
    from (from verdicts where script = 'post' and cluster_id is null) as v
    asof join terminations as t
        on v.pool = t.pool and v.schedd = t.schedd and v.node = t.node
        and parse_filename(v.dag) = parse_filename(t.dag) and v.time >= t.time
),

runs as (
    from verdicts
    union all by name
    select *, 'post' as script from terminations anti join claimed using (id)
)

select
    pool,
    schedd,
    time,
    dag,
    node,
    script,
    failed,
    exit_code,
    -- DAGMan logs the raw wait status.
    if(signal > 0, signal & 127, null) as signal,
    if(signal > 0, signal & 128 > 0, null) as core_dumped,
    retried,
    if(cluster_id > 0, cluster_id, null) as cluster_id,
    dagman_id,
    file_owner,
    id,
    origin,
    source,
    source_offset,
    file_id
from runs
where time between since and until;

create or replace view script_runs as from script_runs_between(the_beginning(), the_end());

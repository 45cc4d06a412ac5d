-- One row per node and script that failed with no retry left, and has not been mended since.
create or replace macro failed_nodes_between(since, until) as table
with runs as materialized (from script_runs where time between since and until),

dagman as (from dagman_events where time between since and until),

only_logged as (
    from runs anti join dagman using (pool, schedd, dag) where failed and origin != 'dagman_out'
),

submissions as (
    from stored_jobs
    where time between since and until and dag_node is not null
        and code in (ulog_submit(), ulog_cluster_submit())
        and file_id in (select file_id from only_logged)
),

-- Without dagman.out, a retry shows only as the node's next submission.
unannounced as (
    from few('only_logged') as runs
    anti join submissions as again
        on runs.file_id = again.file_id and runs.node = again.dag_node and again.time >= runs.time
        and again.cluster_id > coalesce(runs.cluster_id, 0)
),

failures as (
    select
        pool, schedd, dag, node, script,
        max(time) as failed_at,
        arg_max(file_owner, time) as file_owner
    from (from runs where failed and not retried union all from unannounced)
    group by all
),

mended_scripts as (
    select pool, schedd, dag, node, script, max(time) as mended_at
    from runs where not failed group by all
),

-- Only a later run counts: a FINAL node can make the failing run itself succeed.
mended_dags as (
    select pool, schedd, dag, max(time) filter (kind = 'dag_started') as last_run_at
    from dagman
    group by all
    having max(time) filter (kind = 'dag_succeeded') >= last_run_at
),

clusters as (
    select distinct pool, schedd, dag, unnest([cluster_id, dagman_id]) as cluster_id
    from runs
    where failed
),

owners as (
    select pool, schedd, clusters.dag, min(owner) as owner
    from few('clusters') as clusters
    join derived_jobs using (pool, schedd, cluster_id)
    -- These are the owners that the EventLog names.
    where by_admin_logs is not false and owner_evidence = 'job_ad'
        and last_known_at >= since - interval 1 hour and began_at <= until
        and derived_jobs.cluster_id in (select cluster_id from clusters)
    group by all
)

select pool, schedd, coalesce(owner, file_owner) as owner, dag, node, script, failed_at
from failures
left join mended_scripts using (pool, schedd, dag, node, script)
left join mended_dags using (pool, schedd, dag)
left join owners using (pool, schedd, dag)
where (mended_at >= failed_at or last_run_at > failed_at) is not true;

-- A script belongs to its node's job or, if there was none, to its DAGMan job.
with failures as (
    select *, coalesce(cluster_id, dagman_id) as job_cluster
    from script_runs_between($since - interval 0 seconds, $until - interval 1 microsecond)
    where failed and pool = coalesce($pool, pool) and not admin_logs_only()
),

clusters as (
    select distinct pool, schedd, cluster_id, coalesce(submitted_at, the_beginning()) as known_from,
        owner, acct_group
    from period_jobs
    where proc_id = 0
)

select
    dag,
    script,
    min(coalesce(owner, file_owner)) as owner,
    count(*) as failures,
    count(distinct node) as nodes,
    list_sort(list(distinct node))[:5] as first_nodes
from failures
asof left join clusters
    on failures.pool = clusters.pool and failures.schedd = clusters.schedd
    and job_cluster = clusters.cluster_id and time >= known_from
where is_within(acct_group, $group)
group by all
order by failures desc, dag, script
limit 10;

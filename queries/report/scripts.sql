-- A script belongs to its node's job or, if there was none, to its DAGMan job.
with failures as (
    select *, coalesce(cluster_id, dagman_id) as job_cluster
    from script_runs
    where time >= $since and time < $until and failed
        and pool = coalesce($pool, pool) and not admin_logs_only()
),

clusters as (
    select distinct pool, schedd, cluster_id, coalesce(submitted_at, the_beginning()) as known_from,
        owner, acct_group
    from period_jobs
    where proc_id = 0 and cluster_id in (select job_cluster from few('failures'))
)

select
    report,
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
join members on acct_group is not distinct from member
group by report, dag, script
qualify row_number() over (partition by report order by count(*) desc, dag, script) <= 10
order by failures desc, dag, script;

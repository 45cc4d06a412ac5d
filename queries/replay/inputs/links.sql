-- One row per set of jobs that come when others have ended: a job's next run, or a DAG's nodes.
with runs_of_jobs as (
    select list(job) as children,
        lag(children) over (partition by job_id order by came_at) as parents
    from replay_jobs
    where job_id in (select job_id from replay_jobs group by job_id having count(*) > 1)
    group by job_id, came_at
),

lines as materialized (
    select e.*, dag_run_id
    from dag_lines_between($since - interval 30 days, $until, null) as e
    join dag_runs_between($since, $until, null) using (pool, schedd, dag)
    where pool = $pool and kind in ('node_submitted', 'nodes_linked') and place >= first_place
        and (place >= next_place) is not true
),

nodes as materialized (
    select dag_run_id, node, job, came_at, if(is_unfinished, null, ended_at) as ended_at
    from (select distinct dag_run_id, node, schedd, cluster_id, time from lines)
    join replay_jobs using (schedd, cluster_id)
    where came_at >= epoch(time) - 600
),

ends as materialized (from link_ends_in('lines') join nodes using (dag_run_id, node)),

declared as (
    select list(job) filter (is_parent) as parents, list(job) filter (not is_parent) as children
    from (
        from ends
        -- Whatever the DAG's file says, a node does not follow one that was still to end.
        qualify not is_parent or ended_at <= min(came_at) filter (not is_parent)
            over (partition by link)
            and came_at < ended_at
    )
    group by link
),

-- Without the DAG's file, a node follows the one whose end came just before it.
inferred as (
    select [parent.job] as parents, list(child.job) as children
    from (from nodes anti join ends using (dag_run_id)) as child
    asof join (from nodes where came_at < ended_at) as parent
        on child.dag_run_id = parent.dag_run_id and child.came_at >= parent.ended_at
    where child.came_at - parent.ended_at <= 120
    group by parent.job
)

select list_sort(parents) as parents, list_sort(children) as children
from (from runs_of_jobs union all by name from declared union all by name from inferred)
where parents is not null and children is not null
order by all;

-- One row per run of a DAG, from its submission to its end.
create or replace macro dag_runs_between(since, until, wanted) as table
with logged as materialized (
    select
        run.pool, run.schedd, run.dag, run.id as dag_run_id, run.place as first_place, next_place,
        started_at, run.source, run.source_offset,
        max(time) as last_line_at,
        arg_max(dagman_id, e.place) as dagman_id,
        max(file_owner) as file_owner,
        -- DAGMan exits with status 3 in order to be started again.
        arg_max_null(
            if(
                kind = 'dag_exited' and exit_code != 3,
                {time: time, code: exit_code, source: e.source, source_offset: e.source_offset},
                null
            ),
            e.place
        ) filter (kind in ('dag_started', 'dag_exited')) as ending,
        arg_max(total_nodes, e.place) as nodes,
        arg_max(done_nodes, e.place) as done,
        arg_max(failed_nodes, e.place) as counted_failed,
        arg_max(futile_nodes, e.place) as futile,
        list_unique(list(node) filter (kind = 'node_failed')) as listed_failed,
        bool_or(kind = 'dag_removed') as was_removed,
        bool_or(kind = 'dag_unparsable') as is_unparsable,
        bool_or(kind = 'dag_rescue_read') as is_rescue,
        arg_max(text, e.place) filter (kind = 'dag_rescue_written') as rescue_file
    from dag_lines_between(since, until, wanted) as e
    join dag_spans_between(since, until, wanted) as run using (pool, schedd, dag)
    where e.place >= run.place and (e.place >= next_place) is not true
    group by all
),

-- A DAGMan that is killed, or removed while it is held, writes no last line.
managers as (
    select
        dag_run_id,
        arg_min(
            {owner: owner, status: status, finished_at: finished_at, exit_code: exit_code},
            last_known_at
        ) as job
    from logged
    join (from derived_jobs where last_known_at >= since and is_believed(by_admin_logs)) as job
        on logged.pool = job.pool and logged.schedd = job.schedd and cluster_id = dagman_id
        and began_at <= last_line_at and (finished_at < logged.started_at) is not true
    group by dag_run_id
)

select
    pool, schedd, dag,
    coalesce(job.owner, user_or_null(file_owner)) as owner,
    started_at,
    coalesce(ending.time, if(job.finished_at <= until, job.finished_at, null)) as ended_at,
    if(ended_at is null, null, coalesce(ending.code, job.exit_code)) as exit_code,
    next_place is null as is_latest,
    case
        when ended_at is null then if(is_latest, 'running', null)
        when was_removed or (ending is null and job.status = 'removed') then 'removed'
        -- Release 0.1 kept neither counts nor the removal, of which this status is the usual sign.
        when exit_code = 2 and nodes is null and listed_failed is null then 'removed'
        when exit_code = 0 then 'succeeded'
        else 'failed'
    end as status,
    nodes, done,
    coalesce(counted_failed, listed_failed::bigint) as failed,
    futile, is_rescue, rescue_file, is_unparsable, dagman_id, dag_run_id, first_place, next_place,
    line(ending, 'DAGMan exited with status ' || ending.code) as last_line, source, source_offset
from logged
left join managers using (dag_run_id);

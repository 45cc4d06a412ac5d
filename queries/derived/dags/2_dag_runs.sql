-- A run of a DAG lasts from its submission to the next. A recovery goes on with the same run.
insert into derived_dag_runs by name
with lines as materialized (
    select e.*, place_in_dag(e) as place
    from chunk_of('dagman') as e
    join due_dags using (pool, schedd, dag)
    anti join retracted using (id)
    where place >= first_place
),

submissions as (
    select pool, schedd, dag, place, time as started_at, id, source, source_offset
    from lines
    where kind in ('dag_started', 'dag_recovering')
    window logged as (partition by pool, schedd, dag order by place)
    qualify kind = 'dag_started' and (
        lead(kind) over logged is distinct from 'dag_recovering' or lag(id) over logged is null
    )
),

-- The log may begin in the middle of a run.
beginnings as (
    from submissions
    union all by name
    select pool, schedd, dag, min(place) as place,
        unnest(arg_min({id: id, source: source, source_offset: source_offset}, place))
    from lines
    group by pool, schedd, dag
    having arg_min(kind, place) != 'dag_started'
),

spans as (
    select *, lead(place) over own as next_place, lead(started_at) over own as next_started_at
    from beginnings
    window own as (partition by pool, schedd, dag order by place)
)

select
    run.pool, run.schedd, run.dag, run.id as dag_run_id, run.place as first_place, next_place,
    started_at, run.source, run.source_offset,
    next_started_at, min(time) as first_line_at, max(time) as last_line_at,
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
    list_sort(list(distinct text) filter (kind = 'dag_throttled')) as throttles,
    arg_min(text, e.place) filter (kind = 'dag_error') as error,
    bool_or(kind = 'dag_removed') as was_removed,
    bool_or(kind = 'dag_unparsable') as is_unparsable,
    bool_or(kind = 'dag_rescue_read') as is_rescue,
    arg_max(text, e.place) filter (kind = 'dag_rescue_written') as rescue_file
from lines as e
join spans as run using (pool, schedd, dag)
where e.place >= run.place and (e.place >= next_place) is not true
group by all;

-- One row per line of dagman.out. `place` orders the lines of a DAG. Without `wanted`, of all DAGs.
create or replace macro dag_lines_between(since, until, wanted) as table
select *, second_of(time)::hugeint * (1::hugeint << 53) + source_offset as place
from dagman_events
where time between since and until and (wanted is null or dag = wanted);

-- One row per run of a DAG, with the places of its first line and of the next run's. A recovery
-- goes on with the same run.
create or replace macro dag_spans_between(since, until, wanted) as table
with lines as not materialized (from dag_lines_between(since, until, wanted)),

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
)

select *, lead(place) over (partition by pool, schedd, dag order by place) as next_place
from beginnings;

-- The last day's failed nodes, as labels. Users choose these names, so number and length are
-- capped.
with labelled as (
    select
        pool,
        schedd,
        script,
        left(coalesce(owner, ''), $label_length) as owner,
        right(dag, $label_length) as dag,
        left(coalesce(node, ''), $label_length) as node,
        epoch(max(failed_at)) as failed_at
    from failed_nodes_between(to_timestamp($at) - interval 24 hours, to_timestamp($at))
    group by all
),

counted as (
    select
        *,
        count(*) over alike as failed_nodes,
        row_number() over (alike order by failed_at desc, node) as turn
    from labelled
    window alike as (partition by pool, schedd, script, owner, dag)
),

-- PRE and POST take turns, so that a flood of one kind does not hide the other.
capped_per_dag as (
    select * exclude (turn), row_number()
        over (partition by pool, schedd, dag order by turn, script, owner) as rank
    from counted
    qualify rank <= $per_dag
)

select * exclude (rank)
from capped_per_dag
-- Owners take turns, and so do an owner's DAGs: one user's flood must not hide another's failure.
order by row_number() over (partition by owner order by rank, failed_at desc, dag), failed_at desc,
    dag
limit $in_all;

-- One row per node at either end of a link. Pairs of nodes could be far too many.
create or replace macro link_ends_in(lines) as table
select dag_run_id, id as link, weak, true as is_parent, unnest(string_split(parents, ' ')) as node
from query_table(lines) where kind = 'nodes_linked'
union all
select dag_run_id, id, weak, false, unnest(string_split(children, ' '))
from query_table(lines) where kind = 'nodes_linked';

-- The nodes that can never run: they have not begun, and descend from one that failed.
create or replace macro futile_among(states, ends) as table
with recursive arcs as materialized (
    -- A link is a step of its own on the way. No node's name holds a space.
    select
        dag_run_id,
        if(is_parent, node, ' ' || link) as tail,
        if(is_parent, ' ' || link, node) as head
    from query_table(ends)
    join query_table(states) using (dag_run_id, node)
    where not weak and (own_status = 'unready' or (is_parent and has_failed))
),

reached as (
    select dag_run_id, node from query_table(states) where has_failed
    union
    select dag_run_id, head from reached join arcs using (dag_run_id) where tail = node
)

from reached;

-- The critical path: the node that ended last, the parent of that which ended last, and so on.
create or replace macro critical_among(states, ends) as table
with recursive ended as materialized (
    select dag_run_id, node, last_place from query_table(states) where last_place is not null
),

last_of_links as (
    select link, max({place: last_place, node: node}) as parent
    from query_table(ends) join ended using (dag_run_id, node)
    where is_parent
    group by link
),

last_parents as materialized (
    select dag_run_id, node, max(parent).node as parent
    from query_table(ends) join last_of_links using (link)
    where not is_parent
    group by dag_run_id, node
),

path as (
    select dag_run_id, arg_max(node, last_place) as node from ended group by dag_run_id
    union
    select dag_run_id, parent from path join last_parents using (dag_run_id, node)
)

from path;

-- One row per name of a node, with the time in which its script runs are derived again. A run
-- depends on the 25 hours to either side of it, so twice that is read.
create or replace temp table due_nodes as
select
    pool, schedd, coalesce(node, '') as name,
    seconds_after(min(first_at), -25 * 3600) as since, seconds_after(max(last_at), 25 * 3600)
        as until
from due
group by all;

set variable chunk = (
    select chunk_between(seconds_after(min(since), -25 * 3600),
        seconds_after(max(until), 25 * 3600))
    from due_nodes
);

delete from derived_script_runs as old using due_nodes as due
where is_in_chunk(time) and old.pool = due.pool and old.schedd = due.schedd
    and coalesce(node, '') = name and time between since and until;

create or replace temp table node_lines as
from (select *, coalesce(node, '') as name from chunk_of('dagman'))
semi join due_nodes using (pool, schedd, name)
anti join retracted using (id)
where kind in ('script_ended', 'node_retried');

create or replace temp table post_events as
select
    id, time, pool, schedd, dag, dag_node as node, cluster_id, subproc_id, exit_code, signal,
    origin,
    file_owner, source, source_offset, file_id, not normal_exit or exit_code != 0 as failed
from chunk_of('jobs') as e
semi join due_nodes as due
    on e.pool = due.pool and e.schedd = due.schedd and coalesce(dag_node, '') = due.name
anti join derived_surplus_copies using (id, origin)
where code = ulog_post_script_terminated()
qualify row_number() over (partition by id order by origin_rank(origin)) = 1;

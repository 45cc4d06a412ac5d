-- One row per node in the runs that the table `dag_runs` holds. Only lines between the times count.
create or replace macro dag_nodes_of(dag_runs, since, until, wanted) as table
with run_lines as materialized (
    select e.*, dag_run_id
    from dag_lines_between(since, until, wanted) as e
    join query_table(dag_runs) using (pool, schedd, dag)
    where not starts_with(kind, 'dag_') and place >= first_place
        and (place >= next_place) is not true
),

link_ends as materialized (from link_ends_in('run_lines')),

named as (
    select
        dag_run_id, node, bool_or(kind = 'nodes_declared') as is_declared,
        bool_or(kind = 'nodes_premarked') as is_premarked
    from (
        select dag_run_id, kind, unnest(string_split(text, ' ')) as node
        from run_lines where kind in ('nodes_declared', 'nodes_premarked')
        union all
        select dag_run_id, null, node from link_ends
    )
    group by all
),

node_states as materialized (
    select
        *,
        case
            when logged_status is null then if(is_premarked, 'done', 'unready')
            when ended_at is not null
                then if(logged_status in ('queued', 'running'), 'failed', logged_status)
            -- DAGMan tells of each proc's end, but not how many remain.
            when last_kind in ('node_submitted', 'node_job_ended') and is_queued
                then if(is_running, 'running', 'queued')
            else logged_status
        end as own_status,
        own_status = 'failed' and logged_status = 'failed' as has_failed
    from named
    full join node_attempts_in('run_lines') using (dag_run_id, node)
    left join node_jobs_in('run_lines') using (dag_run_id, node)
    join (select pool, schedd, dag, owner, dag_run_id, ended_at from query_table(dag_runs))
        using (dag_run_id)
    -- DAGMan adds nodes of its own between many parents and many children.
    where '_condor_join_node' not in node
)

select
    pool, schedd, dag, node, owner,
    if(own_status = 'unready' and is_futile, 'futile', own_status) as status,
    coalesce(attempts, 0) as attempts,
    bool_or(is_declared) over (partition by dag_run_id) is true as has_outline,
    if(has_outline and own.ended_at is not null, is_critical is not null, null) as critical,
    case when has_failed then fault_in when own_status = 'failed' then 'dag' end as failed_in,
    case
        when has_failed then fault_words
        when own_status = 'failed' then 'the DAG ended before it did'
    end as reason,
    started_at,
    case
        when failed_in = 'dag' then own.ended_at
        when own_status in ('done', 'failed') then last_at
    end as ended_at,
    waiting_seconds, running_seconds, cluster_id, dag_run_id, last_place, fault_line
from node_states as own
left join (select *, true as is_futile from futile_among('node_states', 'link_ends'))
    using (dag_run_id, node)
left join (select *, true as is_critical from critical_among('node_states', 'link_ends'))
    using (dag_run_id, node);

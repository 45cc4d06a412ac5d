create or replace macro verdict_words(e) as case
    when e.kind = 'node_submit_failed' then 'its job could not be submitted'
    else concat_ws(
        ' ', 'its', coalesce(upper(e.script) || ' script', 'job'),
        case
            when e.kind = 'script_unstartable' then 'could not be started'
            when e.exit_code is not null then 'exited with status ' || e.exit_code
            -- DAGMan logs the raw wait status.
            when e.signal is not null then 'died of signal ' || (e.signal & 127)
            else 'was removed'
        end
    )
end;

-- One row per node that the table `lines` names: where its last attempt stands.
create or replace macro node_attempts_in(lines) as table
with last_retries as (
    select dag_run_id, node, max(place) as retried_place
    from query_table(lines) where kind = 'node_retried' group by all
),

steps as (
    select
        *,
        coalesce(retried_place <= place, true) as is_last_attempt,
        kind in ('node_submit_failed', 'script_unstartable')
            or (kind in ('node_job_ended', 'script_ended') and exit_code is distinct from 0
                and skipped_node is not true) as is_failure
    from query_table(lines)
    left join last_retries using (dag_run_id, node)
    where node is not null and script is distinct from 'hold'
        and kind not in ('script_command', 'script_detail')
),

tallied as (
    select
        dag_run_id, node,
        min(time) filter (kind != 'node_failed') as started_at,
        arg_max(
            {
                kind: kind, script: script, skipped_node: skipped_node, is_failure: is_failure,
                time: time, place: place
            },
            place
        ) filter (kind != 'node_failed') as last,
        count(*) filter (kind = 'node_retried') as retries,
        arg_max(cluster_id, place) filter (cluster_id > 0) as cluster_id,
        bool_or(kind = 'node_failed') as is_listed_as_failed,
        arg_min(
            {
                kind: kind, script: script, exit_code: exit_code, signal: signal, node: node,
                time: time, source: source, source_offset: source_offset
            },
            place
        ) filter (is_failure and is_last_attempt) as fault
    from steps
    group by all
)

select
    dag_run_id, node, started_at, cluster_id, last.time as last_at, last.place as last_place,
    last.kind as last_kind,
    retries + (last.kind is distinct from 'node_retried')::int as attempts,
    -- The last part that ran decides a node's result.
    case
        when is_listed_as_failed then 'failed'
        when last.kind in ('node_retried', 'node_submitted') then 'queued'
        when last.kind = 'node_job_ended' then if(fault is null, 'done', 'failed')
        when last.kind = 'script_unstartable' then if(last.script = 'pre', 'failed', 'running')
        when last.is_failure then 'failed'
        when last.kind != 'script_ended' then 'running'
        when last.script = 'post' or last.skipped_node then 'done'
        else 'queued'
    end as logged_status,
    case
        when fault.kind = 'node_submit_failed' then 'submission'
        when fault.kind = 'node_job_ended' then 'job'
        when fault is not null then 'script'
    end as fault_in,
    if(fault is null, null, verdict_words(fault)) as fault_words,
    if(fault is null, null, line(fault, format('Node {}: {}', node, fault_words))) as fault_line
from tallied;

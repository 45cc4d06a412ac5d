with logged as materialized (from dagman_events where dag = $name and time between $since and $until),

lines as (
    select pool, schedd, dagman_line(e) as line from logged as e
    where kind not in (
        'dag_input', 'dag_nodes_log', 'script_started', 'script_command', 'node_failed'
    )
    union all
    -- Without dagman.out, the nodes log tells the story.
    select pool, schedd, job_line(e)
    from stored_jobs as e
    where dag = $name and time between $since and $until and not exists (from logged)
),

endings as (
    select pool, schedd, count(*) filter (kind = 'dag_started') as runs,
        arg_max(coalesce(exit_code, -1), (time, source_offset))
            filter (kind in ('dag_started', 'dag_exited')) as exit_code
    from logged group by all
)

select *, $name as subject
from (select pool, schedd, max(line, $most) as evidence from lines group by all)
left join endings using (pool, schedd)
left join (
    select pool, schedd, count(*) as failures
    from script_runs where dag = $name and failed group by all
) using (pool, schedd)
left join (
    select pool, schedd, list_sort(list(distinct node))[:10] as unmended
    from failed_nodes_between($since, $until) where dag = $name group by all
) using (pool, schedd)
order by pool, schedd;

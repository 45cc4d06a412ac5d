with logged as materialized (from dag_lines_between($since, $until, $name)),

lines as (
    select pool, schedd, dagman_line(e) as line from logged as e
    where kind not in (
        'dag_input', 'dag_nodes_log', 'dag_parsed', 'dag_progress', 'nodes_declared',
        'nodes_premarked', 'nodes_linked', 'script_started', 'script_command', 'node_failed'
    )
    union all
    -- Without dagman.out, the nodes log tells the story.
    select pool, schedd, job_line(e)
    from stored_jobs as e
    where dag = $name and time between $since and $until and not exists (from logged)
),

latest as materialized (
    select *, count(*) over (partition by pool, schedd) as runs
    from dag_runs_between($since, the_end(), $name)
    qualify if($run::varchar is null, is_latest, dag_run_id::varchar = $run)
)

select *, $name as subject, parse_filename($name) as name
from (select pool, schedd, max(line, $most) as evidence from lines group by all)
left join dag_outcomes_of('latest', $since, $until, $name) using (pool, schedd)
left join (
    select pool, schedd, count(*) as failures
    from script_runs where dag = $name and failed group by all
) using (pool, schedd)
left join (
    select pool, schedd, list_sort(list(distinct node)) as unmended
    from failed_nodes_between($since, $until) where dag = $name group by all
) using (pool, schedd)
order by pool, schedd;

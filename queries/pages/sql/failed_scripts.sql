-- One row per failed script of a DAG, in any of its runs, with its output if that was kept.
with details as (
    select verdict_id as id, max(command) as command, max(text) as output, max(debug_file) as file
    from dag_lines_between($since, $until + interval 1 day, $name)
    where kind = 'script_detail'
    group by verdict_id
)

select
    time, node, script, retried, result_text(exit_code, signal) as result, command, output, file,
    count(*) over () as total
from script_runs
left join details using (id)
where (pool, schedd) = ($pool, $schedd) and dag = $name and failed
order by time desc, node, id
limit $most offset $skip;

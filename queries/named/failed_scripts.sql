-- Which PRE and POST scripts failed?
select time, parse_filename(dag) as dag, node, script, exit_code, signal, retried
from script_runs
where failed and time >= time_or($since, the_beginning()) and time < time_or($until, the_end())
order by time desc, node
limit $limit

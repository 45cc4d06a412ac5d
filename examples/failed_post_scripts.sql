select time, parse_filename(dag) as dag, node, exit_code, signal, retried
from script_runs
where script = 'post' and failed
order by time, node

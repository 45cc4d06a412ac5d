select state, count(*) as in_state
from machine_runs
group by state
order by list_position(['failed', 'stopped', 'running', 'ended'], state);

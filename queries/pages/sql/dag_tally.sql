select state, count(*) as in_state
from listed_dags
group by state
order by list_position(['failed', 'running', 'removed', 'succeeded'], state);

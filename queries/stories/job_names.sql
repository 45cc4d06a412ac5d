-- The nearest by number.
select cluster_id || '.' || proc_id as name
from (
    select cluster_id, proc_id from stored_jobs where cluster_id > 0 and proc_id >= 0
    union
    select cluster_id, proc_id from stored_history
    union
    select cluster_id, proc_id from stored_negotiator where kind in ('match', 'rejection')
)
order by name != $name,
    abs(cluster_id - coalesce(try_cast(split_part($name, '.', 1) as integer), 0)), proc_id
limit 50;

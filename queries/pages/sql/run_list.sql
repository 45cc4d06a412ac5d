select *, count(*) over () as total
from machine_runs
where state = coalesce($only, state)
order by counted_until desc, cluster_id desc, proc_id, schedd
limit $most offset $skip;

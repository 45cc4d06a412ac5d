select *, count(*) over () as total
from listed_jobs
where state = coalesce($only, state)
order by finished_at is not null, cluster_id desc, proc_id, schedd, submitted_at
limit $most offset $skip;

select
    pool, source as subject, schedd, min(file_owner) as file_owner, count(*) as events,
    count(distinct (cluster_id, proc_id)) as jobs, min(time) as first_at, max(time) as last_at,
    min(line(e, format('{:03d} ({}.{}) {}', code, cluster_id, proc_id, name)), 3) as evidence
from disbelieved as e
where time between $since and $until
group by pool, source, schedd
order by events desc, subject;

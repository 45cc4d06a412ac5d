select pool, schedd as subject, count(*) filter (origin = 'event_log') > 0 as has_event_log,
    [
        arg_min(
            line(raw_jobs, format('{:03d} ({}.{}) {}', code, cluster_id, proc_id, name)),
            (origin_rank(origin), time, source, source_offset)
        )
    ] as evidence
from raw_jobs
where time between $since and $until and cluster_id > 0
group by pool, schedd
having count(owner) filter (origin = 'event_log') = 0
order by pool, schedd;

-- A job that lies within the period and has its ad spares reading its schedd's events.
with doubtful as (
    select pool, schedd from derived_log_spans where family = 'jobs' and last_at >= $since
    except
    select distinct pool, schedd from derived_jobs
    where not lacks_ad and submitted_at > $since + interval 1 day and last_known_at < $until
),

events as not materialized (
    from stored_jobs
    semi join few('doubtful') using (pool, schedd)
    where time between $since and $until and cluster_id > 0
),

lacking as (
    select pool, schedd, count(*) filter (origin = 'event_log') > 0 as has_event_log,
        min(time) as first_at, min(time) filter (origin = 'event_log') as first_logged_at
    from events
    group by pool, schedd
    having count(owner) filter (origin = 'event_log') = 0
)

select pool, schedd as subject, has_event_log,
    [
        arg_min(
            line(events, format('{:03d} ({}.{}) {}', code, cluster_id, proc_id, name)),
            (origin_rank(origin), source, source_offset)
        )
    ] as evidence
from lacking
join events using (pool, schedd)
where time = coalesce(first_logged_at, first_at)
group by pool, schedd, has_event_log
order by pool, schedd;

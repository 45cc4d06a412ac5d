-- Pairs of schedd names under which the same jobs were loaded, once from history and once from
-- events.
select
    history.schedd as in_history, events.schedd as in_events, count(distinct history.job_id) as jobs
from (from derived_jobs where first_seen_at is null and by_admin_logs is not true) as history
join (from derived_jobs where first_seen_at is not null) as events using (pool, cluster_id, proc_id)
where events.schedd != history.schedd and events.history_line is null
    and coalesce(events.owner = history.owner, true)
    and abs(epoch(events.submitted_at) - epoch(history.submitted_at)) <= 1
group by all
order by all;

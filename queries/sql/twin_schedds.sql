-- Pairs of schedd names under which the same jobs were loaded, once from history and once from
-- events.
select history.schedd as in_history, events.schedd as in_events, count(distinct history.id) as jobs
from raw_history as history
join raw_jobs as events using (pool, cluster_id, proc_id)
where events.code = 0 and events.schedd != history.schedd
    and abs(epoch(events.time) - history.queued) <= 1
group by all
order by all;

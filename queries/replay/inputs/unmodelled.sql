-- One row per sign in the period of something that the replay does not follow.
select stopped_by as what, count(*) as times
from replay_jobs
where stopped_by in ('priority_preemption', 'rank_preemption', 'machine_policy')
group by all
union all
select universe, count(*) from replay_jobs where universe = 'parallel' group by all
union all
select cause, count(*)
from blockers
where pool = $pool and until > $since and since < $until
    and epoch(until) > (select min(came_at) from replay_jobs)
    and epoch(since) < (select max(coalesce(started_at, leaves_at, 'inf')) from replay_jobs)
    and cause in (
        'schedd_limit', 'schedd_down', 'negotiator_down', 'deferred', 'claim_refused',
        'machine_unreachable'
    )
group by all
union all
select 'flocking', count(*)
from runs
where pool = $pool and flocked_to is not null and counted_until > $since and started_at < $until
having count(*) > 0
union all
select 'dag_throttle', count(*)
from derived_dag_runs
where pool = $pool and len(throttles) > 0 and last_line_at >= $since and first_line_at < $until
having count(*) > 0
union all
select 'gap', count(*)
from derived_gaps
where pool = $pool and started_at < $until and coalesce(ended_at, started_at) >= $since
having count(*) > 0
order by what;

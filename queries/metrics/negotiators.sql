-- One row per pool whose negotiator had finished a cycle by $at.
select pool, epoch(min(time)) as first, epoch(max(time)) as last
from derived_landmarks
where kind = 'cycle_finished' and time <= coalesce(to_timestamp($at), the_end())
group by pool
order by pool;

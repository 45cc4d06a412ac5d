-- One row per pool with a finished cycle.
select pool, epoch(min(time)) as first_cycle, epoch(max(time)) as last_cycle
from raw_negotiator
where kind = 'cycle_finished' and time <= coalesce(to_timestamp($at), the_end())
group by pool
order by pool;

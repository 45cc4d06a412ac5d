-- One row per pool whose negotiator had finished a cycle by $at. A stray stamp is not its latest.
with reaches as (
    select pool, max(last_at) as reach
    from dated_spans(to_timestamp($now))
    where family = 'negotiator' and not is_stray
    group by pool
)

select pool, epoch(min(time)) as first, epoch(max(time)) as last
from derived_landmarks
join reaches using (pool)
where kind = 'cycle_finished' and time <= least(to_timestamp($at), reach)
group by pool
order by pool;

select
    pool, count(distinct schedd) filter (family != 'negotiator') as schedds,
    epoch(max(last_at)) as last_at
from derived_reaches
group by pool
order by pool;

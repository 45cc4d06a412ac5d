-- One row per source of events: the negotiator, and each schedd's job logs and history.
select pool, family, if(family = 'negotiator', null, schedd) as schedd, max(last_at) as last_at
from derived_reaches
where family in ('negotiator', 'jobs', 'history') and pool = coalesce($pool, pool)
group by all
order by pool, schedd nulls first, family desc;

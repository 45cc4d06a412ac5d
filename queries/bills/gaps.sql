select
    coalesce(schedd, 'kafka') as subject, count(*) as gaps,
    arg_min({source: source, reason: reason}, (started_at, source)) as first
from usage_gaps_between($since, $until)
group by all
order by all;

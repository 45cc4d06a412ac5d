with own as (from period_runs where share > 0 and is_seen(owner, acct_group))

select *, count(*) over () as total
from request_advice_among('own')
where should_change
order by freed_core_hours desc, freed_gb_hours desc, owner, cores, request_memory_mb
limit $most offset $skip;

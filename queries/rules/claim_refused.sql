select 1 from claim_failures where time between $since and $until limit 1;

select *, is_recent(last_at, 3600) as is_ongoing
from failing_claims('claim_refused', $since, $until)
left join claim_owners_among('period_jobs', 'claim_refused', $since, $until) using (pool, machine)
order by failures desc, machine;

from failing_claims('claim_refused', $since, $until) order by failures desc, machine;

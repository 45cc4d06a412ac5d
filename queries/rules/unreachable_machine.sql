select 1 from claim_failures where time between $since and $until limit 1;

with machines as (
    select
        *,
        exists (
            from period_runs as run
            where (run.pool, run.machine) = (own.pool, own.machine) and run.started_at > last_at
        ) as is_back
    from failing_claims('machine_unreachable', $since, $until) as own
)

select *, not is_back and is_recent(last_at, 3600) as is_ongoing
from machines
left join claim_owners_among('period_jobs', 'machine_unreachable', $since, $until)
    using (pool, machine)
order by is_back, failures desc, machine;

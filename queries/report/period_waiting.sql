create temp table period_waiting (pool varchar, acct_group varchar, cause varchar, seconds double);

-- One row per submitter, with the part in which its waits get their causes. What the negotiator
-- says bears on one submitter or one group, so a part keeps a group's submitters together.
create temp table waiters as
select
    hash(coalesce(submitter, owner)) as waiter,
    ((sum(count(*)) over (order by min(acct_group), waiter) - count(*)) // $at_once)::bigint as part
from derived_waits
where started_at < $until and (ended_at >= $since or ended_at is null) and is_asked_for(pool, owner)
group by waiter;

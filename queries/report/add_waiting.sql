insert into period_waiting
with stretches as materialized (
    select row_number() over () as stretch, *
    from job_states_between($since, $until)
    where is_asked_for(pool, owner) and is_within(acct_group, $group::varchar)
)

select pool, acct_group, why.cause, fsum(epoch(holds_until) - epoch(time))
from wait_pieces('stretches', 'period_blockers', $since, $until) join stretches using (stretch)
group by all;

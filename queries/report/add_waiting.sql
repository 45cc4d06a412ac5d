insert into period_waiting
with stretches as materialized (
    select row_number() over () as stretch, *
    from job_states_between($since, $until)
    where is_asked_for(pool, owner) and is_within(acct_group, $group::varchar)
)

select pool, acct_group, verdict.cause, fsum(overlap(time, holds_until, $since, $until))
from wait_pieces('stretches', $since, $until)
group by all;

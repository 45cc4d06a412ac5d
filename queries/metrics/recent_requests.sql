-- How many requests the negotiator matched, and rejected for each kind of reason.
select
    pool,
    case
        when kind = 'match' then 'matched'
        when reason = 'no match found' then 'no_match'
        when reason in ('PREEMPTION_REQUIREMENTS == False', 'insufficient priority')
            then 'no_preemption'
        when starts_with(reason, 'concurrency limit') then 'concurrency_limit'
        when reason in ('submitter limit exceeded', 'group quota exceeded', 'fair share exceeded')
            then 'share_limit'
        else 'other'
    end as outcome,
    count(*) as requests
from derived_requests
where time between to_timestamp($since) and to_timestamp($until)
group by all;

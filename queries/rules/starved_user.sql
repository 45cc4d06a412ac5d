select
    *, submitter as subject, login_in(submitter, '<none>') as owner, time_text(started_at) as since,
    count(*) over (partition by pool, submitter) as episodes, null as evidence
from starved_users_between($since - interval 7 days, $until)
where seconds >= 60 and coalesce(ended_at >= $since, true) and cause != 'next_cycle'
qualify row_number() over (partition by pool, submitter order by seconds desc, started_at) = 1
order by seconds desc, submitter;

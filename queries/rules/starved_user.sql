select 1 from derived_priorities limit 1;

select
    *, submitter as subject, login_in(submitter, '<none>') as owner, time_text(started_at) as since,
    null as evidence, bool_or(ended_at is null) over own as is_ongoing,
    min(started_at) over own as first_at, max(started_at) over own as changed_at,
    max(seconds_after(started_at, seconds)) over own as last_at,
    sum(wanted_cores * seconds) over own / 3600 as cost,
    whatif_command(pool, $since, $until) as whatif
from starved_users_between($since - interval 7 days, $until)
where seconds >= 60 and coalesce(ended_at >= $since, true) and cause != 'next_cycle'
window own as (partition by pool, submitter)
qualify row_number() over (own order by seconds desc, started_at) = 1
order by seconds desc, submitter;

-- The last week in which the user had jobs.
select
    coalesce(max(last_known_at), now()) - interval 7 days as since,
    if(bool_and(finished_at is not null), max(last_known_at) + interval 1 day, '9999-01-01')
        as until
from derived_jobs
where owner = $name;

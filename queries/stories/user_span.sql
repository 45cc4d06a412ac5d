-- The last week in which the user had jobs.
select max(last_known_at) - interval 7 days as since, max(last_known_at) + interval 1 day as until
from derived_jobs
where owner = $name;

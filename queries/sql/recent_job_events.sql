-- How often each thing happened to a schedd's jobs.
select pool, schedd, code, if(code = 12, reason_code, null) as hold_code, count(*) as events
from job_events_between(to_timestamp($since), to_timestamp($until))
where code in (0, 1, 4, 5, 9, 12, 13)
group by all;

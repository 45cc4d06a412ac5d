-- How often each thing happened to a schedd's jobs.
select pool, schedd, code, if(code = ulog_held(), reason_code, null) as hold_code, count(*)
    as events
from job_steps
where time between to_timestamp($since) and to_timestamp($until)
group by all;

-- One row per group and cause: how long its jobs waited in the period, added up over the jobs.
select pool, acct_group, cause, fsum(seconds) / 3600 as job_hours
from period_waiting
group by all
having job_hours > 0
order by pool, acct_group, job_hours desc, cause;

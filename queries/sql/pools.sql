select pool from stored_jobs
union
select pool from stored_negotiator
union
select pool from stored_dagman
union
select pool from stored_history
order by pool;

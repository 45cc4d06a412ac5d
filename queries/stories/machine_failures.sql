-- One row if enough has failed on the machine for the rule failing_machine to blame it.
select count(*)
from (
    select job_id from derived_runs
    where pool = $pool and machine = $machine and ended_at between $since and $until
        and is_failure(wasted_on)
    union all
    select job_id from derived_job_steps
    where pool = $pool and time between $since and $until and $machine in reason
)
having count(*) >= 5;

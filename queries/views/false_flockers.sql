-- One row per run whose ad says that it flocked, on a machine that is the pool's own. A user can
-- put RemotePool into a job's ad, and would then run for nothing.
create or replace view false_flockers as
with claimed as materialized (
    select distinct job_id, started_at, pool, machine, hour_of(started_at) // 24 as day
    from derived_runs
    where remote_pool != ''
),

-- The pool's negotiator matched the machine, or history shows a job on it that did not flock.
own_machines as (
    select pool, machine_of(slot) as machine, hour_of(time) // 24 as day
    from derived_requests where kind = 'match'
    union all
    select pool, machine, hour_of(started_at) // 24 from derived_runs where remote_pool = ''
)

select distinct job_id as flocker_id, started_at as flocker_start
from own_machines as own
join claimed using (pool, machine)
where abs(own.day - claimed.day) <= 1;

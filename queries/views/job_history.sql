-- One row per job that a history file has.
create or replace view job_history as
select
    -- A schedd that crashes during a run forgets to count it.
    * replace (
        if(
            status = 4 and last_started is not null, greatest(starts, 1),
            coalesce(starts, (last_started is not null)::int)
        ) as starts
    ),
    to_timestamp(queued) as queued_at
from scoped_history
qualify row_number()
    over (partition by pool, schedd, cluster_id, proc_id, queued order by time, id) = 1;

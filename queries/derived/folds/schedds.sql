select pool, schedd, coalesce(coverage, []) as coverage, coalesce(gaps, []) as gaps
from (
    select pool, schedd, list((epoch(since), epoch(until))) as coverage
    from derived_coverage group by all
)
full join (
    select pool, schedd, list((epoch(started_at), epoch(ended_at), is_in_event_log, file_id))
        as gaps
    from derived_gaps group by all
) using (pool, schedd);

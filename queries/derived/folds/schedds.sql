from (
    select pool, schedd, list([epoch(since), epoch(until)]) as coverage
    from derived_coverage group by all
)
full join (
    select pool, schedd, list({
        started_at: epoch(started_at), ended_at: epoch(ended_at),
        is_in_event_log: is_in_event_log, file_id: file_id
    }) as gaps
    from derived_gaps group by all
) using (pool, schedd);

-- The rows of a table of jobs' events or runs, with whether the job is in a sample. For every
-- million events that a schedd's EventLog has between the two times, its sample is thinned: from
-- all jobs to one in two, to one in three, and so on.
create or replace macro with_sample(rows, since, until) as table
select * exclude (one_in), hash(cluster_id, proc_id) % coalesce(one_in, 1) = 0 as is_sampled
from query_table(rows)
left join (
    select pool, schedd, (1 + sum(events) // 1_000_000)::ubigint as one_in
    from derived_log_spans where origin = 'event_log' and last_at >= since and first_at <= until
    group by all
) using (pool, schedd);

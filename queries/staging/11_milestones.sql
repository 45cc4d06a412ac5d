-- One row per submission, end and final ad of a job, in a table of events and one of ads. Either
-- table may be a batch of the other family.
create or replace macro milestones_in(events, ads) as table
select
    if(code = ulog_submit(), 'submission', 'end') as what, pool, schedd, cluster_id, proc_id, time,
    second_of(time) as second, null::bigint as queued, submit_host, null as own_schedd,
    origin = 'event_log' as is_admins, source
from (from query_table(events) union all by name (from raw_jobs limit 0))
where code = ulog_submit() or (leaves_queue(code) and origin = 'event_log')
union all
select
    'ad', pool, schedd, cluster_id, proc_id, time, second_of(time), queued, null,
    schedd_in(global_job_id), true, source
from (from query_table(ads) union all by name (from raw_history limit 0))
where kind = 'job_history';

-- Logs that were read in different zones are whole quarters of an hour apart.
create or replace macro is_zones_apart(seconds, leeway)
    as abs(seconds) <= 26 * 3600 and (abs(seconds) + leeway) % 900 <= 2 * leeway;

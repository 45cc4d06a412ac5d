-- One row per submission that the administrator's logs show, in a table of events and one of ads.
-- Either may be a batch of the other family.
create or replace macro submissions_in(events, ads) as table
select
    pool, schedd, cluster_id, proc_id, time, second_of(time) as queued, submit_host,
    null as own_schedd, false as is_ad, source
from (from query_table(events) union all by name (from raw_jobs limit 0))
where code = ulog_submit() and origin = 'event_log'
union all
select pool, schedd, cluster_id, proc_id, time, queued, null, schedd_in(global_job_id), true, source
from (from query_table(ads) union all by name (from raw_history limit 0))
where kind = 'job_history';

-- Logs that were read in different zones are whole quarters of an hour apart.
create or replace macro is_zones_apart(seconds, leeway)
    as abs(seconds) <= 26 * 3600 and (abs(seconds) + leeway) % 900 <= 2 * leeway;

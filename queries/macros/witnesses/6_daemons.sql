-- The witness of outages. An outage of the negotiator blocks the jobs of every schedd.
create or replace macro outage_blockers(since, until) as table
select
    pool, if(daemon = 'schedd', schedd, null) as schedd,
    if(daemon = 'schedd', 'schedd', 'pool') as about,
    started_at as since, coalesce(ended_at, the_end()) as until, daemon || '_down' as cause,
    'outage' as witness, host as blocked_by, 'the ' || daemon || ' was not running' as detail,
    true as proven, source, source_offset
from outages
where daemon in ('negotiator', 'schedd') and started_at <= until
    and coalesce(ended_at > since, true);

-- The witness of a schedd that says that it starts no more jobs.
create or replace macro schedd_blockers(cycles, since, until) as table
with lines as (
    from derived_daemon_lines
    where kind = 'schedd_limited' and reason != 'scheduler_jobs'
        and time between retry_before(since) and until
)

select
    pool, schedd, if(reason = 'transfer_queue', without_domain(submitter), null) as submitter,
    coalesce(nullif(claimed_group(line.submitter), ''), '<none>') as acct_group,
    if(reason = 'transfer_queue', 'submitter', 'schedd') as about,
    min(line.since) as since, line.until, 'schedd_limit' as cause, 'schedd_line' as witness,
    schedd as blocked_by, text as detail, true as proven,
    arg_min(source, time) as source, min(source_offset) as source_offset
from until_retried('lines', cycles) as line
group by all;

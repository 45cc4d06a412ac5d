select 1 from derived_daemon_lines where kind = 'schedd_limited' and is_in_chunk(time) limit 1;

insert into witnessed by name
with lines as (
    from derived_daemon_lines
    where kind = 'schedd_limited' and reason != 'scheduler_jobs' and is_in_chunk(time)
)

select
    pool, schedd, if(reason = 'transfer_queue', without_domain(submitter), null) as submitter,
    coalesce(nullif(claimed_group(line.submitter), ''), '<none>') as acct_group,
    [if(reason = 'transfer_queue', 'submitter', 'schedd')] as about, min(since) as since, until,
    'schedd_limit' as cause, 'schedd_line' as witness, schedd as blocked_by, text as detail,
    true as proven, arg_min(source, time) as source, min(source_offset) as source_offset
from until_retried('lines', 'due_cycles') as line
group by all;

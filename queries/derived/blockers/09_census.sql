select 1 from derived_census_causes where is_in_chunk(last_seen) limit 1;

insert into witnessed by name
with shown as (from derived_census_causes where is_in_chunk(last_seen)),

spans as (
    select * replace (least(until, stale_after(last_seen), to_timestamp(lapses_at)) as until)
    from until_next_census('shown')
    union all by name
    -- A job that came between two censuses has likely waited for the same cause since it came.
    select * replace (
        greatest(to_timestamp(began_at), seconds_after(since, -900)) as since,
        proven and cause in ('no_match', 'deferred') as proven
    ), shown.since as until
    from shown where began_at is not null
)

select
    pool, schedd, cluster_id, submitter, since, until, cause, blocked_by, detail, proven,
    unnest(if(proc_id is null, [null], range(proc_id, last_proc_id + 1))) as proc_id,
    [if(spans.proc_id is null, 'cluster', 'job')] as about, 'census' as witness,
    coalesce(nullif(claimed_group(submitter), ''), '<none>') as acct_group, source, source_offset
from spans;

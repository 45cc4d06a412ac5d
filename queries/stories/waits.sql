-- The waits of a story's jobs in its span of time. What it is not about is NULL.
create or replace temp table story_waits as
with stretches as (
    from job_states
    where counted_until >= $since and started_at <= $until
        -- This says nothing new, but DuckDB can apply it as it scans.
        and (ended_at >= $since or ended_at is null)
        and coalesce(cluster_id = $cluster, true) and coalesce(proc_id = $proc, true)
        and ($owner is null or owner = $owner) and is_within(acct_group, $group)
)

select *, overlap(started_at, counted_until, $since, $until) as seconds_within
from waits_among('stretches', $since, $until)
left join (
    select job_id, detail, state as cause, max({code: hold_code, subcode: hold_subcode}) as hold
    from stretches where state = 'held' group by all
) using (job_id, cause, detail);

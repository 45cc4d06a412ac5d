-- One row per group that anything names, and when it last did. What a job claims counts only in a
-- pool whose negotiator names no groups.
create or replace view group_mentions as
with negotiated as materialized (
    select pool, acct_group, max(started_at) as last_at from derived_group_cycles group by all
),

claims as (
    select pool, submitter, acct_group, max(time) as last_at
    from (
        select pool, submitter, acct_group, last_known_at as time
        from derived_jobs where is_believed(by_admin_logs)
        union all
        select pool, submitter, null, time from derived_requests
    )
    where pool not in (select pool from negotiated) and is_nice(submitter) is not true
    group by all
),

assigned as (
    select unnest(setting('group_rules') ->> '$[*].group') as acct_group
    union all
    select nullif(setting('default_group') ->> '$', '')
    union all
    select '<none>'
)

select pool, unnest(ancestry(acct_group)) as acct_group, last_at
from (
    from negotiated
    union all
    select pool, unnest([acct_group, nullif(claimed_group(submitter), '')]), last_at from claims
    union all
    select null, acct_group, null from assigned
);

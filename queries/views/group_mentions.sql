-- One row per group that anything names, and when it last did. What a job claims counts only in a
-- pool whose negotiator names no groups.
create or replace view group_mentions as
with negotiated as materialized (
    select pool, acct_group, max(time) as last_at
    from stored_negotiator where acct_group is not null group by all
),

claims as (
    select pool, accounting_group, acct_group, max(time) as last_at
    from (
        select pool, accounting_group, acct_group, time from trusted_jobs where code = 28
        union all
        select pool, noted(notes, 'AccountingGroup'), noted(notes, 'AcctGroup'), time
        from (select *, concat_ws(' ', log_notes, user_notes) as notes from trusted_jobs)
        where code = 0 and '=' in notes
        union all
        select pool, accounting_group, acct_group, time from stored_history
        union all
        select pool, submitter, null, time from stored_negotiator where submitter is not null
    )
    anti join negotiated using (pool)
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
    select pool, unnest([acct_group, nullif(claimed_group(accounting_group), '')]), last_at
    from claims
    union all
    select null, acct_group, null from assigned
);

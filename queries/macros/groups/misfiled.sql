-- One row per submitter whose jobs ask for a group and do not get it.
-- `changes` names a table of group configurations.
create or replace macro misfiled_under(changes, since, until) as table
with latest as materialized (
    select pool, arg_max(configured, known_from) as configured
    from query_table(changes)
    where known_from <= until
    group by pool
),

seen as not materialized (from derived_submitters where last_at >= since and first_at <= until),

negotiated as materialized (
    select pool, without_domain(e.submitter) as name, max(e.submitter) as submitter
    from (select distinct pool, submitter from seen where submitter is not null) as e
    group by 1, 2
),

claims as (select distinct pool, owner, accounting_group from seen),

claimed as materialized (
    select
        pool,
        coalesce(accounting_group, owner) as name,
        -- Only a job's ad can show that a name is more than a login.
        bool_or(accounting_group != owner) as names_a_group,
        bool_or(ends_with(accounting_group, '.' || owner)) as ends_in_owner,
        max(length(owner)) filter (ends_with(accounting_group, '.' || owner)) as owner_length,
        bool_and(accounting_group is null) as is_login
    from few('claims')
    where name is not null
    group by pool, name
),

names as materialized (
    select
        pool, name, submitter, configured, names_a_group, ends_in_owner,
        submitter_group(name, configured) as acct_group,
        case
            when list_contains(configured.lowered, lower(name)) then name
            when ends_in_owner then left(name, -owner_length - 1)
            when '.' in name then claimed_group(name)
            when names_a_group then name
        end as asked_for
    from negotiated
    full join claimed using (pool, name)
    join latest using (pool)
    where len(configured.names) > 0 and (is_login and '.' in name) is not true
        and not is_nice(name)
),

candidates as materialized (
    select
        *,
        least(
            damerau_levenshtein(left(lower(asked_for), 100), lower(meant)),
            damerau_levenshtein('group_' || left(lower(asked_for), 100), lower(meant))
        ) as distance
    from (
        select *, unnest(configured.names) as meant
        from names where lower(asked_for) != lower(acct_group)
    )
    qualify row_number()
        over (partition by pool, name order by meant = '<none>', distance, meant) = 1
),

domains as (
    select pool, mode(regexp_extract(submitter, '@[^@]*$')) as domain from negotiated group by pool
)

select
    pool,
    coalesce(submitter, name || coalesce(domain, '')) as submitter,
    name,
    asked_for,
    acct_group,
    if(distance <= length(asked_for) // 4 and meant != acct_group, candidates.meant, null)
        as meant_group,
    asked_for = name as lacks_user
from candidates
left join domains using (pool)
where meant_group is not null or ends_in_owner;

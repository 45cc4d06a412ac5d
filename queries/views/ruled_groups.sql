-- One row per owner that the settings give a group, for each configuration of the pool's groups.
-- It counts for jobs whose own group is unknown or <none>.
create or replace view ruled_groups as
with rules as (
    select unnest(rule), position
    from (
        select unnest(given) as rule, generate_subscripts(given, 1) as position
        from (
            select from_json(setting('group_rules'), '[{"owner": "varchar", "group": "varchar"}]')
                as given
        )
    )
    union all
    select '', nullif(setting('default_group') ->> '$', ''), 1e9
),

owners as (
    select pool, owners.owner, arg_min("group", position) as given
    from (
        select distinct pool, owner from derived_jobs where coalesce(acct_group = '<none>', true)
    ) as owners
    join (from rules where "group" is not null) as rules
        on regexp_matches(owners.owner, rules.owner)
    group by all
)

select
    pool as ruled_pool,
    owner as ruled_owner,
    coalesce(known_from, the_beginning()) as ruled_from,
    coalesce(known_until, the_end()) as ruled_until,
    coalesce(configured.names[list_position(configured.lowered, lower(given))], given)
        as ruled_group
from owners
left join configurations using (pool);

-- One row per group that held cores while this one starved, or in the period if it did not: the
-- mean over those cycles, without its subgroups. Groups that the viewer does not see share a row.
with cycles as materialized (
    from derived_group_cycles as cycle
    where pool = $pool and started_at >= $since and started_at < $until and complete
        and (
            not exists (from page_episodes)
            or exists (
                from page_episodes as episode
                where cycle.started_at between episode.started_at and last_starved_at
            )
        )
),

means as (
    select
        acct_group,
        sum(own_used_cores) / (select count(distinct cycle_id) from cycles) as cores,
        avg(quota_cores) as quota
    from cycles
    group by acct_group
    having cores > 0
),

-- The job logs say whose jobs those were.
users as (
    select acct_group, list(owner order by core_seconds desc, owner)[:3] as owners
    from (
        select
            run.acct_group, owner,
            sum(cores * overlap(
                run.started_at, counted_until, greatest(episode.started_at, $since),
                coalesce(last_starved_at, $until)
            )) as core_seconds
        from group_runs as run
        left join page_episodes as episode on true
        where owner is not null
        group by all
    )
    where core_seconds > 0
    group by acct_group
),

shown as (
    select *, is_seen(null, acct_group) as is_seen from means left join users using (acct_group)
)

select acct_group, cores, quota, owners from shown where is_seen
union all
select null, sum(cores), null, null from shown where not is_seen having count(*) > 0
order by cores desc, acct_group;

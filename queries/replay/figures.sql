-- One row per group, per submitter and for the pool: how the jobs fared, in reality or in a replay.
-- It runs on tables in memory: `jobs`, their `outcome`, and each group's `quotas`.
with fates as materialized (
    select
        submitter, acct_group, jobs.cores as asked, outcome.*, leaves_at, can_run,
        -- The same jobs count in every column. One that never starts waits to the very end.
        wait_seconds - (jobs.started_at - jobs.came_at) + coalesce(
            outcome.started_at - outcome.came_at,
            greatest(0, greatest($until, (select max(ended_at) from outcome))
                - coalesce(outcome.came_at, jobs.came_at))
        ) as waited,
        outcome.started_at is null as is_left_out
    from jobs positional join outcome
),

changes as (
    select
        acct_group,
        greatest($since, least($until, unnest(
            [came_at, coalesce(started_at, leaves_at, $until), coalesce(ended_at, $until)]
        ))) as time,
        unnest([asked, -asked, 0]) as idle, unnest([0, cores, -cores]) as used
    from fates where came_at is not null and can_run
),

levels as (
    select
        acct_group, time, sum(sum(idle)) over so_far as idle,
        coalesce(sum(sum(used)) over so_far, 0) as used,
        lead(time, 1, $until) over so_far as next_at
    from changes
    group by acct_group, time
    window so_far as (partition by acct_group order by time rows unbounded preceding)
),

judged as (
    select
        *, least(coalesce(quota, 0), used + idle) as entitled,
        idle > 0 and (used = 0 or (used < $starvation_share * entitled and entitled - used >= 1))
            as is_starved
    from levels left join quotas on lower(quotas.name) = lower(acct_group)
),

episodes as (
    select acct_group, max(next_at) - min(time) as seconds
    from (
        -- DuckDB takes quadratic time for a running count with a filter.
        select *, sum((is_starved is not true)::int)
            over (partition by acct_group order by time rows unbounded preceding) as episode
        from judged
    )
    where is_starved
    group by acct_group, episode
    having seconds > $routine_seconds
),

starved as (select acct_group, sum(seconds) / 3600 as hours from episodes group by acct_group),

sums as (
    select
        case grouping(acct_group, submitter) when 1 then 'groups' when 2 then 'submitters'
            else 'pool' end
            as level,
        coalesce(acct_group, submitter) as name,
        count(waited) as jobs, avg(waited) as mean_wait_seconds,
        coalesce(sum(cores * greatest(0,
            least(ended_at, $counted_until) - greatest(started_at, $since))), 0)
            / 3600 as core_hours,
        coalesce(sum(cores * greatest(0, least(ended_at, $until) - greatest(started_at, $since))),
            0)
            / nullif($installed_core_seconds, 0) as utilisation,
        count(*) filter (is_left_out) as jobs_never_started
    from fates
    group by grouping sets ((acct_group), (submitter), ())
)

select *, case level
    when 'groups' then coalesce((select hours from starved where acct_group = name), 0)
    when 'pool' then coalesce((select sum(hours) from starved), 0)
end as starved_hours
from sums
order by level, name;

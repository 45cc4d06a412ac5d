-- One row per cluster and day of the table `refused`, with what the week before and after show:
-- whether it ran or was matched, and else whether it was turned away from free machines.
create or replace macro cluster_fits(refused, since, until) as table
with refused_days as (select distinct pool, schedd, cluster_id, day from query_table(refused)),

days as materialized (from few('refused_days')),

lines as materialized (
    select
        pool, job_schedd as schedd, cluster_id, cycle_id, min(acct_group) as acct_group,
        day_number(min(time)) as day, bool_or(kind = 'match') as fits, min(reason) as reason
    from request_lines semi join days using (pool, cluster_id)
    where time between week_before(since) and week_after(until)
    group by pool, job_schedd, cluster_id, cycle_id
),

signs as (
    select pool, schedd, cluster_id, day_number(started_at) as day, true as fits
    from sound_runs
    where started_at between week_before(since) and week_after(until)
        and cluster_id in (select cluster_id from days)
    union
    select pool, schedd, cluster_id, day, true from lines where fits
    union
    select pool, schedd, cluster_id, day, false
    from (from lines where not fits and reason = 'no match found' and cycle_id is not null)
    anti join (
        from group_bars(week_before(since), week_after(until))
        where cycle_id in (select cycle_id from lines)
    ) using (cycle_id, acct_group)
)

select
    pool, schedd, cluster_id, days.day,
    bool_or(signs.fits) as fits, not bool_or(signs.fits) as fits_nothing
from days join signs using (pool, schedd, cluster_id)
where abs(days.day - signs.day) <= 7
group by all;

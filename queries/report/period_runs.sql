-- The runs of the period and of the one before, each cut at the edges.
create temp table period_runs as
select
    *,
    overlap(started_at, counted_until, $since, $until) / 3600 as hours,
    overlap(started_at, counted_until, $before, $since) / 3600 as hours_before,
    wasted_hours_within(wasted_seconds, counted_until, $since, $until) as wasted_hours,
    -- CPU time is spread evenly over a run. One of no known length goes to the period it ended in.
    if(
        wall_seconds > 0, hours * 3600 / wall_seconds,
        (counted_until >= $since and counted_until < $until)::int
    )
        as share
from runs
where counted_until >= $before and coalesce(started_at, counted_until) < $until
    and (started_at >= getvariable('first_start') or started_at is null)
    and pool = coalesce($pool, pool);

-- One row per hour, user, group and cause. The table `parts` has rows of job_states, each of which
-- counts from its `part_from` to its `part_until`.
create or replace macro waiting_by_hour(parts) as table
select
    pool, hour, owner, acct_group, cause,
    sum(
        epoch_us(least(holds_until, hour_start(hour + 1)))
            - epoch_us(greatest(time, hour_start(hour)))
    )::bigint as microseconds
from (
    select *, why.cause as cause, unnest(hours_of(time, holds_until)) as hour
    from wait_pieces(parts, part_from, part_until)
)
group by all
having microseconds > 0;

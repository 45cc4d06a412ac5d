-- What a scrape needs of the negotiator's logs, after $since and up to $until.
with counted as (
    select if(kind = 'cycle_finished', 'cycle', 'line') as figure, pool, origin, time
    from stored_negotiator
    union all
    select 'seam', pool, origin, time
    from rotations_between(
        epoch_or($since - 60, the_beginning()), epoch_or($until, the_end())
    )
    where not follows_on
)

select figure, pool, origin as name, count(*) as events, epoch(min(time)) as first,
    epoch(max(time)) as last
from counted
where time > epoch_or($since, the_beginning()) and time <= epoch_or($until, the_end())
group by all;

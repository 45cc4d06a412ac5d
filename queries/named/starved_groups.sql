-- Which groups starved for a minute or more, and why?
select pool, acct_group, cause, started_at, ended_at, seconds
from starvation
where seconds >= 60
    and last_starved_at >= time_or($since, the_beginning())
        and started_at < time_or($until, the_end())
order by started_at desc, acct_group
limit $limit

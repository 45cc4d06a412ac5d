-- Why does the negotiator turn each group away?
select pool, acct_group, reason, count(distinct cycle_id) as cycles, max(time) as last_at
from rejections
where time >= time_or($since, the_beginning()) and time < time_or($until, the_end())
group by all
order by cycles desc, acct_group, reason
limit $limit

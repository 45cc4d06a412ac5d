-- Who preempts whom?
select pool, submitter, victim, count(*) as preemptions
from matches
where preempted and time >= time_or($since, the_beginning()) and time < time_or($until, the_end())
group by all
order by preemptions desc, submitter, victim
limit $limit

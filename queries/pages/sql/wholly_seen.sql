select owner
from (select distinct owner, acct_group from jobs where coalesce(finished_at >= $since, true))
where owner is not null
group by owner
having bool_and(is_seen(owner, acct_group));

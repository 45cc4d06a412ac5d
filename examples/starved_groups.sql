select acct_group, cause, started_at, ended_at, seconds
from starvation
where seconds >= 60
order by started_at, acct_group

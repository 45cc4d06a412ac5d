select distinct unnest(ancestry(acct_group)) as name
from (select acct_group from stored_negotiator union select acct_group from jobs)
where acct_group is not null
order by name;

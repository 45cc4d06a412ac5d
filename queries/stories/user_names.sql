select owner as name from derived_jobs where owner is not null
union
select login_in(submitter, acct_group) as login
from (select distinct submitter, acct_group from derived_requests)
where login is not null;

select distinct acct_group as name from group_mentions order by name;

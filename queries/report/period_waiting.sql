create temp table period_waiting (pool varchar, acct_group varchar, cause varchar, seconds double);

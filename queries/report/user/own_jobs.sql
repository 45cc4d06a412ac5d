delete from period_jobs where owner is distinct from $user;

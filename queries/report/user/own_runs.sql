delete from period_runs where owner is distinct from $user;

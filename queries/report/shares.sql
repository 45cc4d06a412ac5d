select * exclude (demand_cores, is_starving) from period_shares;

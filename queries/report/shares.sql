from period_shares;

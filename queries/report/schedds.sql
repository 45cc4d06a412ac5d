from period_schedds order by all;

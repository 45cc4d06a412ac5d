select *, schedd as subject from mixed_schedds_between($since, $until) order by pool, schedd;

from mixed_schedds_between(the_beginning(), the_end()) order by pool, schedd;

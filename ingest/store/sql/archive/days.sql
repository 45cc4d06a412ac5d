select distinct time::date as day from raw_{family} where time < $before order by day;

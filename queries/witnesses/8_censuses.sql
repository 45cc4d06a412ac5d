-- The rows of a table of what censuses showed, each `until` the next census; NULL if none has come.
create or replace macro until_next_census(shown) as table
select shown.*, time as until
from query_table(shown) as shown
asof left join (select distinct pool, time from derived_censuses where failure is null) as later
    on shown.pool = later.pool and last_seen < time;

-- What a census shows of jobs holds for at most this long. model/census.py has the same figure.
create or replace macro stale_after(last_seen) as seconds_after(last_seen, 900);

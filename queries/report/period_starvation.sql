create or replace temp table period_starvation as
from starvation_between(getvariable('episodes_began'), $until)
where last_starved_at >= $since;

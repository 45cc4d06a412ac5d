-- The group's episodes that its story counts.
create temp table page_episodes as
from starvation_between($since - interval 1 day, $until)
where pool = $pool and acct_group = $name and seconds >= 60 and last_starved_at >= $since;

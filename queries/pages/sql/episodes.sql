-- The group's episodes that its story counts.
create temp table page_episodes as
from period_starvation
where pool = $pool and acct_group = $name and seconds >= 60;

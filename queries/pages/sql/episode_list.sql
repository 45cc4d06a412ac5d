select *, deficit_core_seconds / 3600 as core_hours_short, $is_current as is_current
from page_episodes
order by started_at desc;

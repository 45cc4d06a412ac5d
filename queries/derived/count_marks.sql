select part, count(*) as number, hour_of(min(first_at)) as first_hour
from derived_marks where is_put_aside is null group by part;

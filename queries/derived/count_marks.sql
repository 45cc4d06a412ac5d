select part, count(*), hour_of(min(first_at)) 
from derived_marks where is_put_aside is null group by part;

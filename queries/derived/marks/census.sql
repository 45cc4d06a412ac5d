insert into derived_marks by name
from marks_of_hours('changed_events')
union all by name from marks_of_censuses('changed_events');

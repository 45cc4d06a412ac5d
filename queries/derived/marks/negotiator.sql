insert into derived_marks by name
with preemptions as (from changed_events where kind = 'preemption')

from marks_of_hours('changed_events')
union all by name from marks_of_cycles('changed_events')
union all by name from marks_of_daemons('preemptions');

insert into derived_marks by name from marks_of_daemons('changed_events');

-- A retraction names only an id, so its event is sought in all of time. Retractions are rare.
insert into derived_marks by name
with of_cycles as (from stored_negotiator where id in (select event_id from due)),

of_scripts as (from stored_dagman where id in (select event_id from due))

from marks_of_hours('of_cycles')
union all by name from marks_of_cycles('of_cycles')
union all by name from marks_of_scripts('of_scripts');

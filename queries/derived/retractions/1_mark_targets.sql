-- A retraction names only an id, so its event is sought in all of time. Retractions are rare.
insert into derived_marks by name
with of_cycles as (from stored_negotiator where id in (select event_id from due)),

of_scripts as (from stored_dagman where id in (select event_id from due)),

of_daemons as (
    select pool, time from stored_daemons where id in (select event_id from due)
    union all
    select pool, time from of_cycles where kind = 'preemption'
)

from marks_of_hours('of_cycles')
union all by name from marks_of_daemons('of_daemons')
union all by name from marks_of_cycles('of_cycles')
union all by name from marks_of_dags('of_scripts')
union all by name from marks_of_scripts('of_scripts');

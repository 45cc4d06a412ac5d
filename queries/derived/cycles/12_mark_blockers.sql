insert into derived_marks by name
with changed as (select hour_start(unnest(hours_of(since, until))) as time from verdict_hours)

from marks_of_blockers('changed') union all by name from marks_of_hindsight('requested_clusters');

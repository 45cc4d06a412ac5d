-- Starvation, findings and waits all read these rows. An episode's cause rests on its last day,
-- and the last cycle may end after the period.
create or replace temp table period_blockers as
from blockers_between(
    greatest(getvariable('episodes_began'), seconds_after($since, -86400)),
    seconds_after($until, 3600)
);

-- Starvation, findings and waits all read these rows. The last cycle may end after the period.
create or replace temp table period_blockers as
from blockers_between(getvariable('episodes_began'), seconds_after($until, 3600));

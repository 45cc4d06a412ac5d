-- One row per typed line of dagman.out. What a recovery replays is there once.
create or replace macro dagman_events_between(since, until) as table
from stored_dagman
anti join retracted using (id)
where time between since and until;

create or replace view dagman_events as from dagman_events_between(the_beginning(), the_end());

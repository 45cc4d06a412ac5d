-- One row per typed line of dagman.out. What a recovery replays is there once.
create or replace view dagman_events as from stored_dagman anti join retracted using (id);

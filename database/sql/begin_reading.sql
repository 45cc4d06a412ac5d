begin transaction read only;
-- For the macro of this name.
set variable longest_hold_seconds = (select episode_gap_seconds());

begin transaction read only;
-- For the macro of this name.
set variable episode_gap_bound = (select episode_gap_seconds());

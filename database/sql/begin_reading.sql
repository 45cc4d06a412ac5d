begin transaction read only;
-- A saved setting is read by a subquery, and a range of time that depends on one makes DuckDB scan
-- all time. The session's own setting is a constant.
set variable episode_gap_minutes = (select (episode_gap_seconds() / 60)::varchar);

-- A setting is read by a subquery, and a range of time that depends on one makes DuckDB scan all
-- time. For the rest of this session, the same value is a constant.
set variable episode_gap_seconds = (select episode_gap_seconds());
create or replace temp macro episode_gap_seconds() as getvariable('episode_gap_seconds');

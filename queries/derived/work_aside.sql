-- In this session, these take the place of the stored tables.
create temp table derived_marks as from main.derived_marks limit 0;
create temp table derived_settings as from main.derived_settings limit 0;
create temp table derived_blockers as from main.derived_blockers limit 0;
-- This stays empty, so that the stored totals of waiting are not used.
create temp table derived_totalled as from main.derived_totalled limit 0;

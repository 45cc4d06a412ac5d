delete from derived_settings;
insert into derived_settings select pool_full_share(), episode_gap_seconds();

insert into derived_marks by name
with changed as (
    select first_at as time from derived_log_spans union all select time from derived_daemon_lines
)

from marks_of_blockers('changed');

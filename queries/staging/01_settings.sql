-- The site's settings. They may differ for one reading command, so only views use them.
-- The exception is derived_blockers, which such a command derives aside.

-- A setting, as JSON: the session's own, or else the one that a writer last saved.
create or replace macro setting(wanted) as
    coalesce(
        getvariable(wanted), (select value from checkpoints where key = 'setting:' || wanted)
    )::json;

create or replace macro starvation_share() as coalesce(setting('starvation_share')::double, 0.75);
create or replace macro pool_full_share() as coalesce(setting('pool_full_share')::double, 0.05);
create or replace macro episode_gap_seconds()
    as 60 * coalesce(setting('episode_gap_minutes')::double, 15);
create or replace macro admin_logs_only()
    as coalesce(getvariable('admin_logs_only')::boolean, false);

-- Whether a derived row is of the kind that this session reads; derived/tables.sql has the kinds.
create or replace macro is_believed(by_admin_logs)
    as coalesce(by_admin_logs = admin_logs_only(), true);

-- Figures that reports, stories and named queries must agree on.

-- A job that was removed has not failed, whatever its last run ended with.
create or replace macro has_failed(status, exit_code, signal)
    as coalesce(status = 'completed' and (exit_code != 0 or signal is not null), false);

-- The hours of a run that were wasted between two times. What is lost is the last part of a run.
create or replace macro wasted_hours_within(wasted_seconds, counted_until, since, until)
    as overlap(seconds_after(counted_until, -wasted_seconds), counted_until, since, until) / 3600;

-- A request for memory that leaves a fifth to spare, in the steps in which a startd gives it out.
create or replace macro enough_memory(used_mb) as ceil(used_mb * 1.2 / 128) * 128;

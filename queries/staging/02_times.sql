create or replace macro the_beginning() as '-infinity'::timestamptz;
create or replace macro the_end() as 'infinity'::timestamptz;

-- Arithmetic in Unix time is far quicker than with a calendar and a zone.
create or replace macro second_of(at_time) as epoch_ms(at_time) // 1000;
create or replace macro hour_of(at_time) as epoch_ms(at_time) // 3600000;
create or replace macro hour_start(hour) as make_timestamptz(3600000000 * hour);
create or replace macro hours_of(since, until) as range(hour_of(since), hour_of(until) + 1);
create or replace macro seconds_after(at_time, seconds)
    as if(isfinite(at_time), to_timestamp(epoch(at_time) + seconds), at_time);

-- The seconds that two spans share; none if the first has no known start.
create or replace macro overlap(start, finish, since, until) as
    if(start is null, 0, greatest(0, epoch(least(finish, until)) - epoch(greatest(start, since))));

-- For the named queries, where either end of the period may be left out.
create or replace macro time_or(given, fallback) as coalesce(given::timestamptz, fallback);
create or replace macro hours_within(start, finish, since, until) as
    overlap(start, finish, time_or(since, the_beginning()), time_or(until, the_end())) / 3600;

-- A number that orders the lines of one dagman.out.
create or replace macro place_in_dag(e)
    as second_of(e.time)::hugeint * (1::hugeint << 53) + e.source_offset;

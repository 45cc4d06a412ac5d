-- The first census of an hour is whole, but one part of it is read beside the others' last.
-- So the hour after a change is derived again too, and the hour before it is read.
set variable due_since = (select hour_start(hour_of(min(first_at))) from due);

set variable chunk = (
    select chunk_between(
        getvariable('due_since') - interval 1 hour,
        hour_start(hour_of(max(last_at)) + 2) - interval 1 second
    )
    from due
);

create or replace temp macro is_due_census(at_time)
    as at_time between getvariable('due_since') and getvariable('chunk').until;

-- The next step, in Python, fills these. Its times are Unix times.
create or replace temp macro to_fold(derived) as table
select * replace (0::bigint as since, 0::bigint as last_seen) from query_table(derived) limit 0;

create or replace temp table folded_machines as from to_fold('derived_machines');
create or replace temp table folded_priorities as from to_fold('derived_priorities');
create or replace temp table folded_capacity as from to_fold('derived_capacity');
create or replace temp table folded_queued as from to_fold('derived_queued');
create or replace temp table folded_causes as from to_fold('derived_census_causes');
create or replace temp table folded_censuses (
    pool varchar, since bigint, last_seen bigint, part varchar, schedd varchar, is_whole boolean,
    source varchar, source_offset bigint
);

create or replace temp table due_hours as
select distinct pool, hour_of(first_at) as hour from due where pool is not null;

set variable chunk = (
    select chunk_between(to_timestamp(3600 * min(hour)), to_timestamp(3600 * (max(hour) + 1)))
    from due_hours
);

-- One row per event of the job logs.
create or replace macro job_events_between(since, until) as table
with nearby as not materialized (
    from stored_jobs where time between since - interval 1 hour and until + interval 1 hour
    union all
    -- A copy can also be a year off. That is worth a search only where it would raise an alert.
    from raw_jobs
    where code = 16 and time not between since - interval 1 hour and until + interval 1 hour
)

from stored_jobs
anti join misdated_among('nearby') using (id, origin)
where time between since and until
-- The id fixes time and code; naming them lets a filter on either reach the table.
qualify row_number() over (partition by time, code, id order by origin_rank(origin)) = 1;

create or replace view job_events as from job_events_between(the_beginning(), the_end());

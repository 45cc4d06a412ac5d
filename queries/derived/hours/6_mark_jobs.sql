-- Three things about a whole schedd bear on its jobs: the gaps in its logs, the time that its
-- EventLog covers, and whether that names groups. Where one has changed, the jobs that it may
-- affect are marked.
create or replace temp table changed_gaps as
(from current_gaps except all from derived_gaps)
union all
(from derived_gaps except all from current_gaps);

create or replace temp table group_loggers as
select distinct pool, schedd from derived_log_spans where origin = 'event_log' and names_groups;

-- The schedds that have got their first EventLog, or lost their last.
create or replace temp table newly_covered as
select pool, schedd
from (
    select distinct pool, schedd from derived_coverage
    union all
    select distinct pool, schedd from current_coverage
)
group by pool, schedd
having count(*) = 1;

insert into derived_marks by name
with changed_loggers as (
    from (from group_loggers union all from derived_group_loggers) group by all having count(*) = 1
),

-- Usually a stretch has only grown at its end.
changed_cover as (
    select
        pool, schedd,
        if(old.until is null or new.until is null, since, least(old.until, new.until)) as since,
        greatest(old.until, new.until) as until
    from derived_coverage as old
    full join current_coverage as new using (pool, schedd, since)
    where old.until is distinct from new.until
    union all
    select pool, schedd, started_at, ended_at from changed_gaps
    union all
    select pool, schedd, the_beginning(), the_end() from newly_covered
),

affected as (
    select pool, schedd, cluster_id, proc_id, last_known_at as time
    from (from derived_jobs where is_from_census is null) as job
    semi join changed_gaps as gap
        on job.pool = gap.pool and job.schedd = gap.schedd
        and gap.started_at >= least(began_at, first_seen_at)
        and (gap.started_at <= last_known_at or not has_logged_end)
    union all
    select pool, schedd, cluster_id, proc_id, last_known_at
    from derived_jobs semi join changed_loggers using (pool, schedd)
    where lacks_ad
    union all
    select pool, schedd, cluster_id, proc_id, last_at
    from derived_job_spans as span
    semi join changed_cover as cover
        on span.pool = cover.pool and span.schedd = cover.schedd and last_at >= since
        and first_at <= until
    where has_unconfirmed_events
)

from marks_of_jobs('affected');

-- With a schedd's first EventLog, the runs that only users' logs tell of cease to be evidence.
insert into derived_marks by name
with changed as (
    select pool, unnest([the_beginning(), the_end()]) as time from newly_covered
)

from marks_of_loads('changed');

delete from derived_gaps where exists (from changed_gaps);
insert into derived_gaps from current_gaps where exists (from changed_gaps);
delete from derived_coverage;
insert into derived_coverage from current_coverage;
delete from derived_group_loggers;
insert into derived_group_loggers from group_loggers;

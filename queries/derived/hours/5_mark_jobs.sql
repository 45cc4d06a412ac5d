-- Two things about a whole schedd bear on its jobs: the gaps in its logs, and whether its EventLog
-- names groups. Where either has changed, the jobs that it may affect are marked.
create or replace temp table changed_gaps as
(from current_gaps except all from derived_gaps)
union all
(from derived_gaps except all from current_gaps);

create or replace temp table group_loggers as
select distinct pool, schedd from derived_log_spans where origin = 'event_log' and names_groups;

insert into derived_marks by name
with changed_loggers as (
    from (from group_loggers union all from derived_group_loggers) group by all having count(*) = 1
),

affected as (
    select pool, schedd, cluster_id, proc_id, last_known_at as time
    from derived_jobs as job
    semi join changed_gaps as gap
        on job.pool = gap.pool and job.schedd = gap.schedd
        and gap.started_at >= least(began_at, first_seen_at)
        and (gap.started_at <= last_known_at or not has_logged_end)
    union all
    select pool, schedd, cluster_id, proc_id, last_known_at
    from derived_jobs semi join changed_loggers using (pool, schedd)
    where lacks_ad
)

from marks_of_jobs('affected');

delete from derived_gaps where exists (from changed_gaps);
insert into derived_gaps from current_gaps where exists (from changed_gaps);
delete from derived_group_loggers;
insert into derived_group_loggers from group_loggers;

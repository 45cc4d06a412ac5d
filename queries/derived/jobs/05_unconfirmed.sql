-- One row per event that only a user's log has, with the reason to disbelieve it if there is one.
-- Users can write what they like there, and about anyone's job.
create or replace temp table unconfirmed as
with of_users as materialized (
    from job_copies
    anti join surplus_copies using (row_id)
    where origin != 'event_log' and (is_step(code) or code = ulog_ad_information())
),

of_admin as materialized (
    from job_copies
    where origin = 'event_log' and job_key in (select job_key from of_users)
),

checked as materialized (
    select
        *,
        (job_key, id) in (select (job_key, id) from of_admin)
            or (job_key, code, time) in (select (job_key, code, time) from of_admin where torn)
            as is_confirmed
    from of_users
),

-- Before the submission that the EventLog shows, the id was another job's.
known_jobs as (
    select
        job_key,
        if(min(time) = min(time) filter (code = ulog_submit()), min(time), the_beginning())
            as known_since,
        list(distinct owner) filter (owner is not null) as owners
    from of_admin
    group by job_key
),

own_logs as (
    select job_key, file_id, true as is_jobs_log from checked where is_confirmed
    union
    select job_key, file_id, true from surplus_copies
)

select
    row_id, job_key, pool, schedd, cluster_id, proc_id, time, code, name, file_owner, source,
    source_offset, submit_host,
    time >= known_since and (
        is_jobs_log is null
        or (file_owner not in ('root', 'condor') and not list_contains(owners, file_owner))
    ) is true as is_in_anothers_log,
    case
        when exists (
            from derived_coverage as cover
            where (cover.pool, cover.schedd) = (job.pool, job.schedd) and time between since
                and until
        ) and not exists (
            from derived_gaps as gap
            where (gap.pool, gap.schedd) = (job.pool, job.schedd) and is_in_event_log
                and time between started_at and ended_at
        ) then 'not_in_event_log'
        when is_in_anothers_log then 'not_the_jobs_log'
    end as reason
from checked
join due_jobs as job using (job_key)
left join known_jobs using (job_key)
left join own_logs using (job_key, file_id)
where not is_confirmed;

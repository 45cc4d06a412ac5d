-- One row per event that only a user's log has, with the reason to disbelieve it if there is one.
-- Users can write what they like there, and about anyone's job.
create or replace temp table unconfirmed as
with of_users as materialized (
    select
        row_id, job_key, id, time, code, file_id, user_or_null(file_owner) as writer,
        coalesce(owner, if('=' in notes, noted(notes, 'Owner'), null)) as named_owner
    from job_copies
    anti join surplus_copies using (row_id)
    where origin != 'event_log'
),

of_admin as materialized (
    select job_key, id, time, code, torn, owner
    from job_copies where origin = 'event_log' and job_key in (select job_key from of_users)
),

checked as materialized (
    select
        *,
        (job_key, id) in (select (job_key, id) from of_admin)
            or (job_key, code, time) in (select (job_key, code, time) from of_admin where torn)
            as is_confirmed
    from of_users
),

-- Before the submission that the administrator's logs show, the id was another job's.
known_jobs as (
    select
        job_key,
        if(min(time) = min(time) filter (is_submission), min(time), the_beginning()) as known_since,
        bool_or(is_in_event_log) as is_in_event_log,
        list(distinct owner) filter (owner is not null) as owners
    from (
        select job_key, time, code = ulog_submit() as is_submission, true as is_in_event_log, owner
        from of_admin
        union all
        select job_key, to_timestamp(queued - 2), true, false, owner from history_copies
    )
    group by job_key
),

own_logs as (
    select job_key, file_id, true as shares_an_event from checked where is_confirmed
    union
    select job_key, file_id, true from surplus_copies
),

judged as (
    select
        row_id, job_key, code,
        time >= known_since and coalesce(
            not list_contains(owners, writer), is_in_event_log and shares_an_event is null
        ) as is_in_anothers_log,
        -- Without an EventLog, users' logs are all there is, and may well be someone's copies.
        named_owner != writer
            and (pool, schedd) in (select (pool, schedd) from derived_coverage) as names_another,
        exists (
            from derived_coverage as cover
            where (cover.pool, cover.schedd) = (job.pool, job.schedd)
                and time between since and until
        ) and not exists (
            from derived_gaps as gap
            where (gap.pool, gap.schedd) = (job.pool, job.schedd) and gap.is_in_event_log
                and time between started_at and ended_at
        ) as is_covered
    from checked
    join due_jobs as job using (job_key)
    left join known_jobs using (job_key)
    left join own_logs using (job_key, file_id)
    where not is_confirmed
)

select
    row_id, job_key, code, is_covered, names_another,
    case
        -- The EventLog never has DAGMan's own events, nor the ads that a job asks for.
        when is_covered and (is_step(code) or code = ulog_cluster_submit()) then 'not_in_event_log'
        when is_in_anothers_log then 'not_the_jobs_log'
    end as reason
from judged;

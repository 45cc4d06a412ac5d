-- One row per thing that ads and files' owners say of a job. Every copy of an event counts here,
-- since only the one in a user's log has that file's owner.
create or replace temp table hints as
with lives as (
    select
        job, job_key, first_step = 1 as is_first,
        if(is_first and submitted_at is null, 0, second_of(first_seen_at)) as since,
        lead(second_of(first_seen_at), 1, 1e12) over (partition by job_key order by first_step)
            as until
    from logged_jobs
)

select
    job, code = ulog_ad_information() as is_ad, origin,
    user_or_null(file_owner) as log_owner,
    owner, acct_group, accounting_group, universe, request_cores, request_gpus, request_memory_mb,
    global_job_id, is_routed, if(code = ulog_ad_information(), cores, null) as cores,
    min(time) as first_at,
    max(time) as last_at
from (
    from job_copies where code = ulog_ad_information() or user_or_null(file_owner) is not null
) as copy
join lives using (job_key)
where (second_of(time) >= since or (is_first and origin = 'event_log')) and second_of(time) < until
group by all;

-- One row per job and kind of log that has ads of it.
create or replace temp table ads as
select
    job, origin,
    arg_max(owner, (last_at, owner)) as owner,
    arg_max(submitter, (last_at, submitter)) as submitter,
    arg_max(acct_group, (last_at, acct_group)) as acct_group
from (select *, coalesce(accounting_group, acct_group || '.user') as submitter from hints)
where is_ad
group by all;

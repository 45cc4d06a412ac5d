-- One row per event in a job's life, numbered by `step`. Job ids get used again, so `job_id` is
-- the id of the job's first event. `job` stands for the job in the steps that follow.
create or replace temp table steps as
-- Only these few columns are sorted; the others join them at the end.
with dated as materialized (
    select
        job_copies.rowid as row_id, job_key, id, origin_rank(origin) as rank, time, code,
        hash(file_id) as file, source_offset
    from job_copies
    -- Whole clusters are no jobs, and nor are an execute node's own events.
    semi join (from due_jobs where proc_id >= 0) using (job_key)
    anti join misdated using (job_key, id, origin)
    where code < 100 and code not in (
        ulog_generic(), ulog_post_script_terminated(), ulog_ad_information(), ulog_pre_skip(),
        ulog_cluster_submit(), ulog_cluster_remove(), ulog_factory_paused(), ulog_factory_resumed()
    )
),

events as materialized (
    from dated
    anti join dated as better
        on dated.job_key = better.job_key and dated.id = better.id and better.rank < dated.rank
),

in_several_files as (
    select job_key, time, 0 as written from events group by all having min(file) != max(file)
),

numbered as (
    select
        row_id, job_key, id,
        row_number() over life as step,
        case
            when code = ulog_submit()
                then (lag(code) over life = code and lag(time) over life = time) is not true
            -- A job that starts after it has ended is another, whose submission is missing.
            when opens_run(code) then lag(
                case
                    when leaves_queue(code) then true
                    when opens_run(code) or code = ulog_submit() then false
                end ignore nulls
            ) over life
        end as is_new_job
    from events
    left join in_several_files using (job_key, time)
    -- Within a second, the file has the true order. Across files, a run opens before it closes.
    window life as (
        partition by job_key
        order by time, coalesce(written, source_offset), usual_order(code), id
    )
),

assigned as (
    select
        row_id, step,
        last_value(if(is_new_job or step = 1, id, null) ignore nulls)
            over (partition by job_key order by step rows unbounded preceding) as job_id
    from numbered
)

select
    hash(job_key, job_id) as job, job_id, step,
    job_copies.* exclude (id, guessed, file_owner, owner, acct_group, accounting_group, universe)
from job_copies
join assigned on job_copies.rowid = row_id;

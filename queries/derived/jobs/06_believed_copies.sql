insert into derived_disbelieved by name
select
    pool, schedd, cluster_id, proc_id, time, code, name, doubt.reason, file_owner, source,
    source_offset, submit_host
from job_copies
join (select row_id, reason from unconfirmed where reason is not null) as doubt using (row_id)
join due_jobs using (job_key)
where is_step(code) or code = ulog_cluster_submit();

insert into derived_job_spans
select
    pool, schedd, cluster_id, proc_id, min(time), max(time),
    job_key in (select job_key from unconfirmed)
from (
    select job_key, unnest([time, stamped_at]) as time from job_copies
    union all
    select job_key, time from history_copies
)
join (from due_jobs where job_key > 0) using (job_key)
group by job_key, pool, schedd, cluster_id, proc_id
order by max(time);

-- Only a user's own log has the ads that the job asks for. They may still say whose job it is.
update job_copies as copy
set universe = null, cores = null, request_cores = null, request_gpus = null, is_routed = false,
    notes = if(names_another, null, notes)
from unconfirmed
where copy.row_id = unconfirmed.row_id and (is_covered or names_another);

delete from job_copies
where row_id in (
    select row_id from surplus_copies
    union all
    select row_id from unconfirmed
    where reason is not null or (names_another and code = ulog_ad_information())
);

-- `job` is a whole row. A subquery reaches its fields only through the parentheses.
create temp macro job_state(job) as case
    when has_failed(job.status, job.exit_code, job.signal) then 'failed'
    when job.status is distinct from 'completed' then coalesce(job.status, 'unknown')
    when exists (
        from derived_script_runs as post
        where post.failed and post.script = 'post'
            and post.pool = (job).pool and post.schedd = (job).schedd
            and post.cluster_id = (job).cluster_id
            and epoch(post.time) - epoch((job).finished_at) between -60 and 86400
    ) then 'POST failed'
    else 'succeeded'
end;

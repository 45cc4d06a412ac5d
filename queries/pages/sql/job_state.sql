create temp macro job_state(job) as case
    when has_failed(job.status, job.exit_code, job.signal) then 'failed'
    when job.status != 'completed' or job.status is null then coalesce(job.status, 'unknown')
    when exists (
        from derived_script_runs as script
        where script.failed and script.script = 'post'
            and (script.pool, script.schedd, script.cluster_id) = (job.pool, job.schedd,
                job.cluster_id)
            and epoch(script.time) - epoch(job.finished_at) between -60 and 86400
    ) then 'POST failed'
    else 'succeeded'
end;

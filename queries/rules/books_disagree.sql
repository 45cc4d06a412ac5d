select 1 from derived_jobs where books_differ_in is not null and finished_at >= $since limit 1;

-- Only a job whose whole life the logs should hold is judged.
select
    pool, schedd, cluster_id || '.' || proc_id as subject, owner, acct_group, logged_seconds,
    booked_seconds, books_differ_in, finished_at as first_at, finished_at as last_at,
    abs(logged_seconds - booked_seconds) / 3600 as cost,
    (
        select arg_max(cores, started_at) from derived_runs as run
        where books_differ_in = 'size' and run.job_id = job.job_id and is_believed(by_admin_logs)
    ) as logged_cores,
    (
        select max(cores) from stored_history as ad
        where books_differ_in = 'size' and is_same_job_id(ad, job) and ad.time = history_line.time
            and ad.time between $since - interval 1 day and $until + interval 1 day
    ) as booked_cores,
    [
        if(
            first_seen_at is null, null,
            {time: first_seen_at, source: source, source_offset: source_offset,
                text: 'its first event'}
        ),
        line(history_line, 'its ad in history')
    ] as evidence
from job_details as job
where books_differ_in is not null and finished_at >= $since and finished_at < $until
    and (
        (has_logged_submission and has_logged_end)
        or exists (
            from derived_coverage as cover
            where (cover.pool, cover.schedd) = (job.pool, job.schedd)
                and submitted_at >= since and finished_at <= until
        )
    )
    and not exists (
        from derived_gaps as gaps
        where (gaps.pool, gaps.schedd) = (job.pool, job.schedd) and gaps.started_at <= finished_at
            and coalesce(gaps.ended_at, gaps.started_at) >= submitted_at
    )
order by abs(logged_seconds - booked_seconds) desc, cluster_id, proc_id;

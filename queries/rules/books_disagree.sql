-- Only a job whose whole life the logs should hold is judged.
select
    pool, schedd, cluster_id || '.' || proc_id as subject, owner, acct_group, logged_seconds,
    booked_seconds, books_differ_in,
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
        from gaps
        where (gaps.pool, gaps.schedd) = (job.pool, job.schedd) and gaps.started_at <= finished_at
            and coalesce(gaps.ended_at, gaps.started_at) >= submitted_at
    )
order by abs(logged_seconds - booked_seconds) desc, cluster_id, proc_id;

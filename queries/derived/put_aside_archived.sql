-- The marks of archived times, and of the clusters that have archived events. The totals of waiting
-- read no events.
update derived_marks as mark set is_put_aside = true
where is_put_aside is null and part != 'waiting' and (
    first_at <= (select max(last_at) from archive_files) or exists (
        from derived_job_spans as span
        where (span.pool, span.schedd, span.cluster_id) = (mark.pool, mark.schedd, mark.cluster_id)
            and span.first_at <= (select max(last_at) from archive_files)
    )
);

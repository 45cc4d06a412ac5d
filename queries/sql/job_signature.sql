-- Changes if the events up to $until do. Counting all rows less the later ones reads few.
select
    (select count(*) from raw_jobs)
        - (select count(*) from raw_jobs where time > to_timestamp($until)) as job_events,
    (select count(*) from raw_dagman)
        - (select count(*) from raw_dagman where time > to_timestamp($until)) as dagman_events,
    (select count(*) from retracted) as retractions,
    (select count(*) from archive_files) as archived;

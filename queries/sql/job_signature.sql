-- Changes if the events up to $until do. Counting all rows less the later ones reads few.
with post_scripts as not materialized (from raw_jobs where code = 16)

select
    (select count(*) from raw_jobs)
        - (select count(*) from raw_jobs where time > to_timestamp($until))
        + (select count(*) from raw_dagman)
        - (select count(*) from raw_dagman where time > to_timestamp($until))
        + (select coalesce(sum(events), 0) from archive_files where family in ('jobs', 'dagman'))
        as events,
    (select count(*) from misdated_among('post_scripts')) as misdated,
    (select count(*) from retracted) as retractions;

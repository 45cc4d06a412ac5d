-- Changes if the lines up to $until do. Counting all rows less the later ones reads few.
select
    (select count(*) from raw_negotiator)
        - (select count(*) from raw_negotiator where time > to_timestamp($until))
        + (select coalesce(sum(events), 0) from archive_files where family = 'negotiator') as lines,
    (select count(*) from retracted) as retractions;

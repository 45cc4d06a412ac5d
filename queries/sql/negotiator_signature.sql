-- Changes if the lines up to $until do. Counting all rows less the later ones reads few.
select
    (select count(*) from raw_negotiator)
        - (select count(*) from raw_negotiator where time > to_timestamp($until)) as lines,
    (select count(*) from retracted) as retractions,
    (select count(*) from archive_files) as archived;

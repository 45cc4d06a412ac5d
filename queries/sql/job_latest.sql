select epoch(greatest((select max(time) from raw_jobs), (select max(time) from raw_dagman)))
    as latest;

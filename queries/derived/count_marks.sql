select part, count(*) from derived_marks group by part;

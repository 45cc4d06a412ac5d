select part, count(*), hour_of(min(first_at)) from derived_marks group by part;

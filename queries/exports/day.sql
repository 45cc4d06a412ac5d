-- The day is in the name of the file's folder, and readers refuse to find it in both places.
select * exclude (date) from exported where date = $date::date order by all;

select pool from derived_totalled where first_hour <= last_hour limit 1;

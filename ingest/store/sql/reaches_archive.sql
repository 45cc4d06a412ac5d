select count(*) > 0 from archive_files where family = $family and last_at >= $since;

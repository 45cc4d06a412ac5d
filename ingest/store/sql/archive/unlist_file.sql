delete from archive_files where name = $name;

select distinct family from archive_files;

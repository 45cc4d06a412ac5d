select name from archive_files;

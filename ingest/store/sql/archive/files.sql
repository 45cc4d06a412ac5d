select family, name, last_at from archive_files order by name;

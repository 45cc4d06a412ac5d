select 'the list of its archive' from old.archive_files limit 1;

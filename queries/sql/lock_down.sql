-- From here on no query can touch another file or change a setting.
set global TimeZone = 'UTC';
set allowed_directories = [$scratch];
set enable_external_access = false;
set lock_configuration = true;

select 1 from pragma_database_size() where wal_size = '0 bytes' and block_size > 0;

-- SQLite. The exclusive lock, held until the end, turns a second shipper away.
pragma locking_mode = exclusive;
pragma journal_mode = wal;
pragma synchronous = full;
begin exclusive;
create table if not exists checkpoints (key text primary key, value text not null) without rowid;
commit;

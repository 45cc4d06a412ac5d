-- One row per Parquet file of the archive. `name` is its path within `folder`.
create table archive_files (
    family varchar not null,
    folder varchar not null,
    name varchar not null,
    events bigint not null,
    last_at timestamptz not null
);

-- A family's rows, wherever they are. Archiving makes these again, to take in its files.
create view stored_jobs as from raw_jobs;
create view stored_negotiator as from raw_negotiator;
create view stored_dagman as from raw_dagman;
create view stored_history as from raw_history;

-- One row per typed line of a MasterLog, SchedLog, ShadowLog, StartLog or StarterLog.
create table raw_daemons (
    id uuid not null,
    time timestamptz not null,
    kind varchar not null,
    pool varchar not null,
    schedd varchar not null,
    origin varchar not null,
    guessed varchar,
    source varchar not null,
    source_offset bigint not null,
    file_id varchar not null,
    host varchar,
    text varchar,
    daemon varchar,
    name varchar,
    pid bigint,
    down_since bigint,
    crashed boolean,
    cluster_id bigint,
    proc_id bigint,
    slot varchar,
    submitter varchar,
    startd_address varchar,
    reason varchar,
    reason_code bigint,
    reason_subcode bigint
);

create view stored_daemons as from raw_daemons;

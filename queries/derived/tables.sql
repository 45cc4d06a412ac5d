-- The derived tables. They are a cache: dropped and rebuilt from the events, they come out the
-- same. Except for the blockers and the totals of waiting, they do not depend on settings.

-- One row per mark: some rows that `part` derives are out of date. Marks with the same `key` are
-- dealt with together. One that is put aside waits for the archive to come back.
create table derived_marks (
    part varchar not null, key ubigint not null, first_at timestamptz not null, last_at timestamptz,
    pool varchar, schedd varchar, cluster_id bigint, proc_id bigint, node varchar, slot varchar,
    dag varchar, event_id uuid, is_put_aside boolean
);

-- One row per hour of a log. Users' logs are many, so those of a schedd share a row.
create table derived_log_spans (
    family varchar, pool varchar, schedd varchar, origin varchar, file_id varchar, dag varchar,
    hour bigint, first_at timestamptz, last_at timestamptz, events bigint,
    last_offset bigint, file_name varchar, has_only_updates boolean,
    first_queued_at timestamptz, names_groups boolean, schedd_addresses varchar[], own_name varchar
);

-- One row per line at which a file, a cycle or the negotiator begins or ends.
create table derived_landmarks (
    pool varchar, schedd varchar, origin varchar, kind varchar, time timestamptz, place hugeint,
    previous_line_at timestamptz, sequence bigint,
    id uuid, file_id varchar, source varchar, source_offset bigint
);

-- One row per stretch of log that is missing.
create table derived_gaps (
    pool varchar, schedd varchar, source varchar, started_at timestamptz, ended_at timestamptz,
    reason varchar, file_id varchar, is_in_event_log boolean
);

-- One row per kind of log of a schedd or pool: how far it reaches, stray stamps aside.
create table derived_reaches (
    pool varchar, schedd varchar, family varchar, origin varchar,
    first_at timestamptz, last_at timestamptz
);

-- One row per stretch of time that a schedd's EventLog covers.
create table derived_coverage (pool varchar, schedd varchar, since timestamptz, until timestamptz);

-- One row per schedd whose EventLog names jobs' groups.
create table derived_group_loggers (pool varchar, schedd varchar);

-- One row per event of the family `daemons`, and per `Preempting` line of the negotiator. They are
-- no part of the log spans, so that they never move the time up to which a pool is known.
create table derived_daemon_lines (
    pool varchar, schedd varchar, host varchar, origin varchar, time timestamptz, kind varchar,
    daemon varchar, name varchar, pid bigint, down_since bigint, crashed boolean,
    cluster_id bigint, proc_id bigint, slot varchar, submitter varchar, startd_address varchar,
    reason varchar, reason_code bigint, reason_subcode bigint, text varchar,
    cores double, memory_mb double, gpus double, stopped_by varchar,
    id uuid, source varchar, source_offset bigint
);

create table derived_cycles (
    pool varchar, started_at timestamptz, closed_at timestamptz, complete boolean, place hugeint,
    free_cores double,
    pool_cores double, matches bigint, rejections bigint, preemptions bigint, rounds bigint,
    acct_groups varchar[], cycle_id uuid, source varchar, source_offset bigint
);

-- One row per change in the groups that a pool's negotiator names.
create table derived_configurations (
    pool varchar, known_from timestamptz, seen_at timestamptz, place hugeint, names varchar[]
);

create table derived_group_cycles (
    pool varchar, started_at timestamptz, acct_group varchar, complete boolean,
    quota_cores double, used_cores double, demand_cores double, own_used_cores double,
    own_demand_cores double, limit_cores double, pool_cores double, free_cores double,
    is_shut_out boolean, is_short boolean, is_capped boolean,
    waiting boolean, skip_reason varchar, stated_cause varchar,
    cycle_id uuid, source varchar, source_offset bigint
);

-- One row per cycle and submitter that was at its ceiling, or had its share and was `behind` one
-- with a better priority that still wanted more.
create table derived_submitter_limits (
    pool varchar, cycle_at timestamptz, cycle_id uuid, submitter varchar, acct_group varchar,
    cause varchar, behind varchar
);

-- One row per streak of cycles, within one hour, that say the same of a request, a submitter or a
-- group. `witness` is the kind of line, and `held_by` the limit that it was at, if any.
create table derived_verdicts (
    pool varchar, schedd_address varchar, cluster_id bigint, proc_id bigint, submitter varchar,
    acct_group varchar, first_cycle_at timestamptz, last_cycle_at timestamptz, witness varchar,
    words varchar, held_by varchar, behind varchar, source varchar, source_offset bigint
);

-- One row per `Matched` or `Rejected` line.
create table derived_requests (
    pool varchar, schedd varchar, time timestamptz, kind varchar, cluster_id bigint, proc_id bigint,
    submitter varchar, schedd_address varchar, acct_group varchar, negotiating_group varchar,
    slot varchar, victim varchar, reason varchar,
    cycle_id uuid, id uuid, source varchar, source_offset bigint
);

-- One row per job id: between which times its events lie.
create table derived_job_spans (
    pool varchar, schedd varchar, cluster_id bigint, proc_id bigint,
    first_at timestamptz, last_at timestamptz, has_unconfirmed_events boolean
);

-- One row per event in a user's log that does not count.
create table derived_disbelieved (
    pool varchar, schedd varchar, cluster_id bigint, proc_id bigint, time timestamptz, code bigint,
    name varchar, reason varchar, file_owner varchar, source varchar, source_offset bigint,
    submit_host varchar
);

-- One row per copy of a job event that another copy tells better.
create table derived_surplus_copies (
    pool varchar, schedd varchar, cluster_id bigint, proc_id bigint, time timestamptz, code bigint,
    dag_node varchar, id uuid, origin varchar, source varchar, source_offset bigint,
    zone_error double, other_source varchar
);

-- Where users' logs tell of a job, it is derived twice: `by_admin_logs` is false with them, and
-- true without. For all other jobs it is NULL. The same goes for its steps and runs.
create table derived_jobs (
    pool varchar, schedd varchar, cluster_id bigint, proc_id bigint, by_admin_logs boolean,
    job_id uuid, owner varchar, owner_evidence varchar, submitter varchar, acct_group varchar,
    group_evidence varchar, lacks_ad boolean, negotiated_as varchar[],
    submitted_at timestamptz, started_at timestamptz, finished_at timestamptz,
    began_at timestamptz, first_seen_at timestamptz, last_known_at timestamptz,
    has_logged_submission boolean, uses_slot boolean, own_schedd varchar, zone_error double,
    logged_seconds double, booked_seconds double, books_differ_in varchar,
    has_logged_end boolean, is_superseded boolean, status varchar, exit_code bigint, signal bigint,
    remove_reason varchar, is_removed_by_policy boolean,
    universe bigint, dag_node varchar, submit_host varchar,
    request_cpus double, request_memory_mb double, request_gpus double,
    is_from_census boolean, queued_request struct(cpus double, memory_mb double, gpus double),
    history_line struct(time timestamptz, source varchar, source_offset bigint),
    source varchar, source_offset bigint
);

-- One row per event in a job's life, but for its updates of size.
create table derived_job_steps (
    pool varchar, schedd varchar, cluster_id bigint, proc_id bigint, by_admin_logs boolean,
    job_id uuid, owner varchar, time timestamptz, code bigint, name varchar, dag_node varchar,
    slot varchar, execute_host varchar, exit_code bigint, signal bigint, reason varchar,
    reason_code bigint, source varchar, source_offset bigint
);

-- `remote_pool` is the pool that the job's ad says the run flocked to, or '' if it says none.
create table derived_runs (
    pool varchar, schedd varchar, cluster_id bigint, proc_id bigint, by_admin_logs boolean,
    job_id uuid, node bigint, owner varchar, acct_group varchar,
    began_at timestamptz, last_known_at timestamptz, machine varchar, slot varchar,
    cores double, gpus double, memory_mb double, request_memory_mb double, used_memory_mb double,
    request_disk_kb double, used_disk_kb double, checkpoints bigint,
    started_at timestamptz, ended_at timestamptz, outcome varchar, exit_code bigint, signal bigint,
    cpu_seconds double, suspended_seconds double, suspended_since timestamptz, wasted_on varchar,
    wasted_seconds double, stopped_by varchar, stop_detail varchar, estimated_because varchar,
    address varchar, last_sign_at timestamptz, silent_since timestamptz, slot_taken_at timestamptz,
    is_from_users_logs boolean, confirmed boolean, is_on_dynamic_slot boolean, remote_pool varchar,
    source varchar, source_offset bigint, end_source varchar, end_source_offset bigint
);

-- One row per stretch in which a job was in one state, and did not run.
create table derived_waits (
    pool varchar, schedd varchar, cluster_id bigint, proc_id bigint, by_admin_logs boolean,
    job_id uuid, owner varchar, acct_group varchar, submitter varchar,
    began_at timestamptz, last_known_at timestamptz,
    started_at timestamptz, ended_at timestamptz, state varchar, detail varchar, machine varchar,
    hold_code bigint, hold_subcode bigint, hold_cause varchar,
    leads_to_start boolean, is_from_census boolean,
    request_cpus double, request_memory_mb double, request_gpus double
);

-- One row per run of a DAG. The places are those of its first line, and of the next run's.
create table derived_dag_runs (
    pool varchar, schedd varchar, dag varchar, dag_run_id uuid, first_place hugeint,
    next_place hugeint, started_at timestamptz, next_started_at timestamptz,
    first_line_at timestamptz, last_line_at timestamptz, dagman_id bigint, file_owner varchar,
    ending struct(time timestamptz, code bigint, source varchar, source_offset bigint),
    nodes bigint, done bigint, counted_failed bigint, listed_failed bigint, futile bigint,
    throttles varchar[], error varchar,
    was_removed boolean, is_unparsable boolean, is_rescue boolean, rescue_file varchar,
    source varchar, source_offset bigint
);

-- One row per hour and name: a `submitter` that the negotiator names, or what jobs' ads claim.
create table derived_submitters (
    pool varchar, submitter varchar, owner varchar, accounting_group varchar,
    first_at timestamptz, last_at timestamptz
);

create table derived_script_runs (
    pool varchar, schedd varchar, time timestamptz, dag varchar, node varchar, script varchar,
    failed boolean, exit_code bigint, signal bigint, core_dumped boolean, retried boolean,
    cluster_id bigint, dagman_id bigint, file_owner varchar,
    id uuid, origin varchar, source varchar, source_offset bigint, file_id varchar
);

-- One row per address in the negotiator's lines that belongs to one known schedd.
create table derived_schedd_addresses (pool varchar, schedd_address varchar, job_schedd varchar);

-- One row per span of time, within one hour, in which a witness says that a subject was blocked.
-- Spans may overlap. `hindsight` is a digest of what was known of the job that the witness names.
create table derived_blockers (
    pool varchar, hour bigint, subject ubigint, about varchar, schedd varchar,
    schedd_address varchar, cluster_id bigint, proc_id bigint, submitter varchar,
    acct_group varchar, shape ubigint, since timestamptz, until timestamptz, cause varchar,
    blocked_by varchar, detail varchar, machine varchar, witness varchar, proven boolean,
    was_refused_with_room boolean, hindsight ubigint, source varchar, source_offset bigint
);

-- One row per pool that has a NegotiatorLog or a census: the hours that derived_waiting covers.
create table derived_totalled (pool varchar, first_hour bigint, last_hour bigint);

-- One row per hour, user, group and cause: how long those jobs waited, added up.
create table derived_waiting (
    pool varchar, hour bigint, owner varchar, acct_group varchar, cause varchar, microseconds bigint
);

-- One row: the settings with which derived_blockers was derived.
create table derived_settings (full_share double, gap_seconds double);

-- One row per schedd whose logs are stored under another name than the one that it calls itself.
create table derived_schedd_names (pool varchar, own_name varchar, schedd varchar);

-- One row per part of a census that was taken, or that failed.
create table derived_censuses (
    pool varchar, time timestamptz, part varchar, schedd varchar, is_whole boolean, failure varchar,
    source varchar, source_offset bigint
);

-- In the tables below, the censuses from `since` to `last_seen` all showed the row. They lie within
-- one hour, and what they show holds until the next.

create table derived_machines (
    pool varchar, since timestamptz, last_seen timestamptz, machine varchar, cores double,
    memory_mb double, gpus double, state varchar, start varchar, idle_because varchar,
    source varchar, source_offset bigint
);

create table derived_priorities (
    pool varchar, since timestamptz, last_seen timestamptz, submitter varchar, acct_group varchar,
    priority double, factor double, ceiling double, share double, entitled double, used double,
    wanted double, cause varchar, has_groups boolean
);

create table derived_capacity (
    pool varchar, since timestamptz, last_seen timestamptz, resource varchar, installed double,
    claimed double, stranded double, drained double, wanted double, has_queue boolean
);

-- Idle or held jobs of one cluster, from `proc_id` to `last_proc_id`.
create table derived_queued (
    pool varchar, since timestamptz, last_seen timestamptz, schedd varchar, cluster_id bigint,
    proc_id bigint, last_proc_id bigint, queued bigint, entered bigint, state varchar,
    owner varchar, submitter varchar, reason varchar, reason_code bigint, hold_cause varchar,
    universe bigint, request_cpus double, request_memory_mb double, request_gpus double,
    source varchar, source_offset bigint
);

-- Why they waited. Without `proc_id`, that goes for all the cluster's idle jobs.
-- `began_at` is when they became idle, if that was after the census before.
create table derived_census_causes (
    pool varchar, since timestamptz, last_seen timestamptz, schedd varchar, cluster_id bigint,
    proc_id bigint, last_proc_id bigint, submitter varchar, cause varchar, blocked_by varchar,
    proven boolean, lapses_at double, detail varchar, began_at bigint,
    source varchar, source_offset bigint
);

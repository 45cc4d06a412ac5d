-- What a job's events mean. The macros ulog_submit() and so on name their codes.

-- Users can edit their own logs, so the administrator's copy of an event comes first.
create or replace macro origin_rank(origin) as
    case origin when 'user_log' then 2 when 'nodes_log' then 1 when 'match_log' then 1 else 0 end;

-- A log that root or condor owns may be any user's.
create or replace macro user_or_null(account) as nullif(nullif(account, 'root'), 'condor');

create or replace macro opens_run(code) as code in (ulog_execute(), ulog_node_execute());
create or replace macro closes_run(code) as code in (
    ulog_evicted(), ulog_terminated(), ulog_shadow_exception(), ulog_aborted(), ulog_held(),
    ulog_node_terminated(), ulog_reconnect_failed()
);
create or replace macro leaves_queue(code) as code in (ulog_terminated(), ulog_aborted());

-- The value of `Name = value` in a job's submit notes.
create or replace macro noted(notes, name) as
    nullif(regexp_extract(notes, '(?i)\b' || name || '\s*=\s*"?([\w.@-]+)', 1), '');

-- A job with AcctGroup alone is some user's of that group.
create or replace macro submitter_for(accounting_group, acct_group)
    as coalesce(accounting_group, acct_group || '.user');

-- JobUniverse. DAGMan runs in the scheduler's.
create or replace macro scheduler_universe() as 7;
create or replace macro grid_universe() as 9;
create or replace macro local_universe() as 12;
create or replace macro uses_slot(universe)
    as coalesce(universe not in (scheduler_universe(), grid_universe(), local_universe()), true);

-- A reason less the paths, addresses and numbers that make each one unique.
create or replace macro reason_pattern(reason) as
    left(regexp_replace(reason, '\S*[/@]\S*|<[^>]*>|\d+', '…', 'g'), 200);

-- The kinds of waste that a machine can be to blame for.
create or replace macro is_failure(wasted_on) as
    coalesce(wasted_on in ('failed', 'retried', 'held', 'lost', 'shadow_exception'), false);

create or replace macro is_same_job_id(one, other) as
    one.pool = other.pool and one.schedd = other.schedd and one.cluster_id = other.cluster_id
        and one.proc_id = other.proc_id;

-- JobStatus, as history gives it.
create or replace macro status_removed() as 3;
create or replace macro status_completed() as 4;

-- A figure that no job can have is unknown. One bad record must not overflow the arithmetic.
create or replace macro plausible(figure, most) as if(figure between 0 and most, figure, null);
create or replace macro plausible_seconds(figure) as plausible(figure, 5 * 365 * 86400);
create or replace macro plausible_cpu_seconds(figure) as plausible(figure, 1e12);
create or replace macro plausible_count(figure) as plausible(figure, 100000);
create or replace macro plausible_mb(figure) as plausible(figure, 1e9);
create or replace macro plausible_epoch(figure) as plausible(figure, 1e10);

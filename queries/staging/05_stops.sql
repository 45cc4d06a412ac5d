-- HTCondor's vacate codes for stops whose own events carry no code.
create or replace macro vacated_by_exception() as 1002;
create or replace macro vacated_by_lost_contact() as 1008;
create or replace macro vacated_by_removal() as 1023;

-- Whether a reason begins with the pattern, once the shadow's "Error from SLOT:" is passed over.
-- What follows may quote the job's paths and arguments.
create or replace macro opens_with(reason, pattern) as regexp_matches(
    reason, '^(Shadow Exception: )?(Error from (starter on )?\S+ )?(' || pattern || ')'
);

create or replace macro tells_of_memory(reason)
    as regexp_matches(reason, '(?i)memory (limit|usage exceeded)|out-of-memory');

-- What stopped a run, by the HoldReasonCode or VacateReasonCode and the words of its hold, eviction
-- or removal. Users can choose the words, so those count only where the code leaves a choice.
create or replace macro stop_cause(code, reason) as case
    -- Some codes stand for more than one thing.
    when code = 6 and opens_with(reason, 'Job was OOM killed') then 'memory_limit'
    when code in (9, 10) and opens_with(reason, 'StreamHandler:|Couldn.t reopen')
        then 'transfer_failure'
    when code = 21 and tells_of_memory(reason) then 'memory_limit'
    when code = 34
        then if(regexp_matches(reason, '(?i)(^|[ _])disk\b'), 'machine_policy', 'memory_limit')
    when code = 36 and opens_with(reason, 'Starter failed to upload') then 'transfer_failure'
    when code = 1007 and opens_with(reason, 'Starter failed to initialize') then 'start_failure'
    -- If the machine only says that the job is gone, either side may have been away.
    when code = vacated_by_lost_contact() then if(
        regexp_matches(reason, 'disconnected too long|^Claim not found|^Startd is no longer'),
        'machine_lost', 'unknown'
    )
    when code = vacated_by_removal() and reason is not null
        then if(is_by_policy(reason), 'job_policy', 'command')
    -- This code also replaces any other when the scratch folder vanishes under a running job.
    when code = 1024 and not opens_with(reason, '(Failed to|Can.t) create') then 'system_error'

    when code in (1, 1004, 1010, 1022) then 'command'
    -- With 36 and 44, a checkpoint or a PostCmd did not exit as the job itself required.
    when code in (3, 5, 26, 27, 36, 44, 46, 47, 1000, 1001) then 'job_policy'
    when code = 4 then 'bad_credential'
    when code in (11, 12, 13, 18, 32, 33) then 'transfer_failure'
    when code in (6, 7, 8, 9, 10, 14, 17, 19, 20, 22, 23, 24, 25, 28, 29, 35, 43, 45, 48, 49)
        or code in (1003, 1006, 1024) or code between 1026 and 1036 then 'start_failure'
    when code in (21, 1011, 1013, 1014, 1015, 1016, 1037) then 'machine_policy'
    when code = 1018 then 'rank_preemption'
    when code = 1019 then 'priority_preemption'
    when code = 1025 then 'exit'
    when code in (30, 31, 1012, 1020, 1021) then 'system_error'

    -- Before 24.3 an eviction has at most words, and any error can end in a shadow's exception.
    when regexp_matches(reason, '^The (job attribute|system macro) |^The job exceeded allowed')
        then 'job_policy'
    when regexp_matches(reason, '\(by user |^User requested') then 'command'
    when opens_with(reason, 'Transfer (in|out)put files failure') then 'transfer_failure'
    when tells_of_memory(reason) then 'memory_limit'
    when code in (vacated_by_exception(), 1007) then 'system_error'
    -- Code 1005 gives no reason, and 1009 and 1017 say only that the access point let the claim go.
    -- Codes 15 and 16 come before any run, and 2 and 37 to 42 are for grid jobs, which have none.
    else 'unknown'
end;

-- The causes that a daemon's log may improve on.
create or replace macro is_vague(stopped_by) as stopped_by in ('unknown', 'system_error');

-- The job left its slot because it had just saved a checkpoint.
create or replace macro is_after_checkpoint(code) as code is not distinct from 1025;

-- How long HTCondor waited for a lost machine, if the reason says so.
create or replace macro lease_in(reason)
    as plausible_seconds(try_cast(regexp_extract(reason, 'JobLeaseDuration \((\d+)', 1) as double));

-- The job router's source job mirrors the events of its copy, with that job's id for a host.
create or replace macro is_job_id(host) as coalesce(regexp_matches(host, '^\d+\.\d+$'), false);

-- The stages of a file transfer: of input up to 3, and then of output.
create or replace macro is_input_transfer(stage) as coalesce(stage <= 3, false);
create or replace macro output_started() as 5;
create or replace macro output_finished() as 6;

-- How the last run of a removed job ended. If the job was held or idle when it was removed, the
-- removal only swept it up.
create or replace macro removal_outcome(status_before, reason) as case
    when status_before = status_held() then 'held'
    when status_before = status_idle() then 'evicted'
    when is_by_policy(reason) then 'removed_by_policy'
    else 'removed'
end;

create or replace macro submitted_on_hold() as 15;

-- The machine that a shadow's message blames, if it names one. A transfer that fails at the access
-- point names the slot too, but is no fault of its.
create or replace macro blamed_machine(reason) as if(
    reason like '%failure at access point%', null,
    nullif(regexp_extract(
        reason,
        '(?:Error from (?:starter on )?|failure at execution point )(?:[^\s:]*@)?([\w.-]+)', 1
    ), '')
);
